"""Inputs past the stated limits, each in a process whose memory is capped."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

CAP = 500 * 2**20
DOUBLING = "".join(
    rf"\newcommand{{\{'m' * (k + 1)}}}{{\{'m' * k} \{'m' * k}}}" for k in range(1, 40)
)
FILES = {
    "macro.tex": r"\newcommand{\again}{1 + \again} \[ \again = 1 \]",
    "doubling.tex": rf"\newcommand{{\m}}{{x}}{DOUBLING} \[ \{'m' * 40} = 1 \]",
    "itself.tex": r"\input{itself} \[ 1 = 2 \]",
    "groups.tex": "{" * 5000 + "$1 = 2$" + "}" * 5000,
    "long.md": "$$1 = 1$$\n\n" * 2_000_000,
    "tower.toml": 't = "x"\nF = "9^9^9^9 * theta^2"',
    "nested.toml": "F = " + "[" * 5000 + "]" * 5000,
}
PAST_THE_LIMITS = {
    "a tower": ["eval", "9^9^9^9"],
    "a tower in a claim": ["check", "9^9^9^9 = 1"],
    "5,000 brackets": ["check", "(" * 5000 + "x" + ")" * 5000 + " = x"],
    "5,000 powers": ["check", "x^" * 5000 + "x = x"],
    "a power of a sum": ["check", "(a + b + c + d)^5000 = (a + b + c + d + 1)^5000"],
    "a huge factorial": ["eval", "factorial(10^12)"],
    "a long formula": ["check", "x + " * 20_000 + "x = 1"],
    "a huge size": ["derive", "dirichlet(K=1000000000)"],
    "too many digits": ["eval", "pi", "--digits", "1000000000"],
    **{name: ["derive" if name.endswith(".toml") else "check", name] for name in FILES},
}


class Outcome(NamedTuple):
    status: int
    output: str
    seconds: float
    megabytes: float


def capped(arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        for name in FILES.keys() & arguments:
            Path(folder, name).write_text(FILES[name], "utf-8")
        start = time.perf_counter()
        command = [sys.executable, "-m", "expfam", *arguments]
        child = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, preexec_fn=cap)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - start
        output.seek(0)
        return Outcome(child.returncode, output.read(), seconds, usage.ru_maxrss / 1024)


def main():
    print(f"\n{f'Past the limits, in {CAP >> 20} MB':28}{'time':>8}{'memory':>9}  status")
    for name, arguments in PAST_THE_LIMITS.items():
        status, output, seconds, megabytes = capped(arguments)
        last = output.strip().splitlines()[-1].strip()
        print(f"{name:28}{seconds:7.2f}s{megabytes:7.0f}MB  {status}  {last[:70]}", flush=True)
