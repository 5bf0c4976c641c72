import os
import subprocess
import sys

import psutil
from serving import ROOT

from clflab.app.cli import compiling
from clflab.core.jit import compiled

COMPARE = """
from clflab.core import compare, generated_frame
from clflab.core.models.solvers import perceptron_walk
from clflab.core.models.solvers.nearest import scan
compare(generated_frame("credit", {"rows": 200}), "student", models=["knn", "perceptron", "pocket"])
for loop in (scan._scan_tiles, perceptron_walk._walk):
    print(len(loop.made.stats.cache_hits), len(loop.made.stats.cache_misses))
"""


def test_a_comparison_finds_the_loops_that_were_compiled_ahead(tmp_path):
    def run(program):
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=variables, text=True)

    run("from clflab.app.cli.compiling import compile_last_loops; compile_last_loops()")
    assert run(COMPARE) == "1 0\n1 0\n"


def test_one_process_starts_at_the_first_compilation_and_ends_with_the_work(monkeypatch):
    monkeypatch.setattr(compiling, "CORES", 2)
    before = set(psutil.Process().children())
    loop = compiled(eval("lambda x: 2 * x"))  # with no file, so never cached
    with compiling.compiling_ahead():
        assert set(psutil.Process().children()) <= before
        loop(1)
        loop(1.0)
        (child,) = set(psutil.Process().children()) - before
    assert not child.is_running()
