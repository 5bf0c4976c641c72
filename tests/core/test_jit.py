import runpy

import pytest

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
    assert cached.stats.cache_hits
    damage(next(tmp_path.rglob(f"*.{ending}")))
    assert loop()(3) == 6
