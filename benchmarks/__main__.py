"""python -m benchmarks [SUITE...]: the speed of expfam beside its peers, in one run."""

import subprocess
import sys
from importlib import import_module

SUITES = ("deriving", "divergences", "deciding", "commands", "scaling", "bounds")

if len(sys.argv) == 2 and sys.argv[1] in SUITES:
    import_module(f"benchmarks.{sys.argv[1]}").main()
elif set(sys.argv[1:]) <= set(SUITES):
    # A process for each, so that no suite warms another's caches.
    for suite in sys.argv[1:] or SUITES:
        subprocess.run([sys.executable, "-m", "benchmarks", suite], check=True)
else:
    sys.exit(f"The suites are {', '.join(SUITES)}.")
