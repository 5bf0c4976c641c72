import psutil
import pytest

from clflab.core import InputError
from clflab.core.limits import LIMITS, enforce, limit
from clflab.core.memory import host_bytes


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": "700000000"}),
        ("0::/apps/lab", {"apps/memory.max": "700000000", "apps/lab/memory.max": "max"}),
        ("4:memory:/lab\n3:cpu:/", {"memory/lab/memory.limit_in_bytes": "700000000"}),
        ("4:memory:/seen/from/outside", {"memory/memory.limit_in_bytes": "700000000"}),
    ],
)
def test_a_control_groups_limit_is_the_hosts_memory(tmp_path, membership, files):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert host_bytes(tmp_path) == 700_000_000


def test_with_no_control_group_it_is_the_machines(tmp_path):
    assert host_bytes(tmp_path) == psutil.virtual_memory().total


def test_limits_follow_the_host_unless_they_are_set(monkeypatch):
    monkeypatch.setenv("CLFLAB_MEMORY_BYTES", str(32 * 10**9))
    assert {name: limit(name) for name in LIMITS} == {name: known.ceiling for name, known in LIMITS.items()}
    monkeypatch.setenv("CLFLAB_MEMORY_BYTES", str(15 * 10**8))
    with pytest.raises(InputError, match="over the limit of 100,000,000"):
        enforce("bytes", 500_000_000, "The file has")
    monkeypatch.setenv("CLFLAB_MAX_BYTES", "600000000")
    assert limit("bytes") == 600_000_000
