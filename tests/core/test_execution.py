"""Where fits run."""

import subprocess
import sys
from contextlib import ExitStack

import pytest
from serving import ROOT, free_port
from tables import customers, scores

from clflab.core import InputError, compare
from clflab.core.execution import WATCHER, Watcher
from clflab.core.lessons.scenarios import SCENARIOS, simulate


def test_a_missing_scheduler_is_named(monkeypatch):
    monkeypatch.setenv("CLFLAB_SCHEDULER", "nonsense://127.0.0.1")
    with pytest.raises(InputError, match="No Dask scheduler"):
        compare(customers())


def test_a_cluster_gives_identical_results_even_when_a_worker_is_killed(monkeypatch, tmp_path):
    distributed = pytest.importorskip("distributed")
    scenario, port = next(iter(SCENARIOS.values())), free_port()
    expected, boxes = scores(compare(customers(), tune=True)), simulate(scenario, 20, 0).boxes()
    address, quiet = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    with ExitStack() as stack:

        def start(*words):
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *quiet], cwd=ROOT, stderr=subprocess.DEVNULL
            )
            stack.callback(lambda: (process.kill(), process.wait()))
            return process

        start("scheduler", "--port", str(port))
        workers = [
            start("worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path)
            for _ in "ab"
        ]
        client = stack.enter_context(distributed.Client(address, timeout=60, set_as_default=False))
        client.wait_for_workers(2, 60)
        monkeypatch.setenv("CLFLAB_SCHEDULER", address)
        assert simulate(scenario, 20, 0).boxes().equals(boxes)

        class Saboteur(Watcher):
            def may_continue(self):
                if self.progress > 0.3:
                    workers[0].kill()
                return True

        stack.callback(WATCHER.reset, WATCHER.set(Saboteur()))
        assert scores(compare(customers(), tune=True)) == expected
        assert len(client.nthreads()) == 1
        from clflab.core.execution import _client

        _client(address).close()
