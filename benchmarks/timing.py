"""Timing with cold caches, and reporting ratios."""

import gc
import multiprocessing
import resource
import statistics
import time

LIMIT = 60


def cold(work, *arguments, warm_up=()):
    """Seconds of CPU, added peak memory in MB, and the result, in a fork that has no later cache.

    The work is first done on the unrelated `warm_up` arguments, which pays for the fork's page
    faults. Work that is stopped at the limit counts as taking the limit.
    """
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def child():
        if warm_up:
            work(*warm_up)
        before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
        try:
            result = work(*arguments)
        except Exception as error:
            result = f"failed: {type(error).__name__}"
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
        sender.send((time.process_time() - start, memory / 1024, result))

    gc.freeze()  # or a collection in the fork would copy every page of the parent
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    measured = receiver.recv() if receiver.poll(LIMIT) else (LIMIT, 0, "stopped")
    process.kill()
    process.join()
    return measured


def compare(title, peer, rows):
    """Each row is a name, then the seconds and the outcome of the peer and of expfam."""
    print(f"\n{title}\n{'':36}{peer:>10}{'expfam':>10}{'ratio':>8}")
    ratios = []
    for name, (theirs, their_outcome), (ours, our_outcome) in rows:
        ratios.append(theirs / ours)
        times = f"{1000 * theirs:8.1f}ms{1000 * ours:8.1f}ms{ratios[-1]:8.2f}"
        print(f"{name[:35]:36}{times}  {their_outcome} / {our_outcome}", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}×, least {min(ratios):.2f}×")


def timed(work, *arguments, warm_up):
    seconds, _, outcome = cold(work, *arguments, warm_up=warm_up)
    return seconds, outcome
