import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from tables import customers

from clflab.core import compare, refit

SOURCE = "from clflab.core.jit import compiled\n\n@compiled\ndef double(x):\n    return 2 * x\n"


def make_unwritable(file):
    file.unlink()
    file.mkdir()  # permissions would not stop root


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda file: file.write_bytes(b""), make_unwritable])
def test_a_damaged_cache_file_only_costs_a_compilation(tmp_path, ending, damage):
    def loop():
        return runpy.run_path(tmp_path / "loops.py", run_name="runpy")["double"]

    (tmp_path / "loops.py").write_text(SOURCE)
    loop()(1)
    cached = loop()
    assert cached(2) == 4
    assert cached.made.stats.cache_hits
    damage(next(tmp_path.rglob(f"*.{ending}")))
    assert loop()(3) == 6


def test_a_loop_is_compiled_again_when_one_that_it_calls_has_changed(tmp_path):
    (tmp_path / "caller.py").write_text("from called import step\n" + SOURCE.replace("2 * x", "step(x)"))
    program = f"import sys; sys.path.append({str(tmp_path)!r}); import caller; print(caller.double(1))"
    for factor in (2, 30):
        called = f"from clflab.core.jit import inner\n@inner\ndef step(x):\n return {factor} * x"
        (tmp_path / "called.py").write_text(called)
        command = [sys.executable, "-c", program]
        assert subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True) == f"{factor}\n"


def test_a_linear_model_scores_without_numba(tmp_path):
    table = customers()
    refit(compare(table, models=["logistic"])).save(tmp_path / "model.json")
    table.to_csv(tmp_path / "rows.csv", index=False)
    program = (
        "import sys; from clflab.core import load_model;"
        "print(len(load_model(sys.argv[1]).predict(sys.argv[2])), 'numba' in sys.modules)"
    )
    command = [sys.executable, "-c", program, tmp_path / "model.json", tmp_path / "rows.csv"]
    assert subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True) == "200 False\n"
