"""The blog's experiments and the warm fits, beside an earlier release.

After the blog's folder, name the Python of an environment that has that release. Any scripts
after that are timed under both releases' `matsmo run`.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import blog_folder, medians, row, seconds, table

BLOG = """
import warnings, matsmo
warnings.simplefilter("ignore")
def read(name):
    (rows,) = matsmo.load(f"{ref}/{name}").values()
    return rows[:, :2], rows[:, 2]
Data, NData = read("Data.mat"), read("NData.mat")
"""
EXPERIMENTS = {
    "smoSimple": "matsmo.smoSimple(*Data, 0.6, 0.001, 40, rng=0)",
    "smoP": "matsmo.smoP(*Data, 0.6, 0.001, 40, rng=0)",
    "rbf_smoP": "matsmo.rbf_smoP(*NData, 200, 0.0001, 10000, 1.3, rng=0)",
}
WARM = """
import sys, timeit
from common import real, synthetic
from matsmo import SVC, SVR
from matsmo.toolbox import svmtrain
wine, sms, a9a = map(real, ["winequality", "sms", "a9a"])
small, large = synthetic(200, 10), synthetic(10_000, 20)
for job in sys.argv[2:]:
    calls = 1 + int(0.02 / min(timeit.repeat(job, number=1, repeat=2, globals=vars())))
    print(min(timeit.repeat(job, number=calls, repeat=3, globals=vars())) / calls)
"""
FITS = [
    *(f"SVC().fit(*{name})" for name in ("small", "wine", "large", "sms")),
    *(f"SVC(kernel='linear').fit(*{name})" for name in ("wine", "sms", "a9a")),
    "SVR(C=10).fit(*wine)",
    *(f"svmtrain(*{name}[::-1], '-q')" for name in ("small", "wine", "large", "sms")),
    "svmtrain(*wine[::-1], '-q -s 3')",
    "svmtrain(*wine[::-1], '-q -b 1')",
]


def run(python, code, *arguments, **environment):
    """Outside any checkout, so that each Python finds its own matsmo."""
    environment, here = os.environ | environment, str(Path(__file__).parent)
    code = f"import sys; sys.path.append({here!r}); ref = sys.argv[1]\n{BLOG}{code}"
    command = [python, "-c", code, ref, *arguments]
    return subprocess.check_output(command, cwd=tempfile.gettempdir(), env=environment).split()


if __name__ == "__main__":
    ref, pythons = blog_folder().absolute(), [sys.executable, Path(sys.argv[2]).absolute()]
    jobs = [*EXPERIMENTS.values(), *FITS]
    rounds = [[run(python, WARM, *jobs) for python in pythons] for _ in range(3)]
    table("Warm, the least of nine", "job", "now, ms", "earlier, ms", "ratio")
    for job, now, then in zip(jobs, *1e3 * np.array(rounds, float).min(axis=0), strict=True):
        row(f"`{job.removeprefix('matsmo.')}`", f"{now:.3g}", f"{then:.3g}", f"{now / then:.2f}")
    table("A whole process", "experiment", "numba's cache", "now, s", "earlier, s", "ratio")
    for name, code in EXPERIMENTS.items():
        with tempfile.TemporaryDirectory() as empty:
            for cache, environment in (("full", {}), ("empty", {"NUMBA_CACHE_DIR": empty})):
                now, then = medians([partial(run, p, code, **environment) for p in pythons], 5)
                row(name, cache, f"{now:.2f}", f"{then:.2f}", f"{now / then:.2f}")
    table("`matsmo run`", "script", "now, s", "earlier, s", "times as fast")
    for script in sys.argv[3:]:
        with tempfile.TemporaryDirectory() as scratch:
            commands = [[p, "-m", "matsmo", "run", Path(script).absolute()] for p in pythons]
            jobs = [
                partial(subprocess.check_output, [*command, "-o", str(number)], cwd=scratch)
                for number, command in enumerate(commands)
            ]
            now, then = map(seconds, jobs)
            row(script, f"{now:.0f}", f"{then:.0f}", f"{then / now:.1f}")
