"""A real Dask scheduler and workers, on loopback."""

import subprocess
import sys

import pytest
from serving import ROOT, free_port
from tables import customers, scores

from clflab.core import InputError, compare
from clflab.core.execution import WATCHER, Watcher, cluster

distributed = pytest.importorskip("distributed")
QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.address = f"tcp://127.0.0.1:{self.port}"
        self.processes = {}

    def start(self, name, *words):
        command = [sys.executable, "-m", "dask", *words, *QUIET]
        self.processes[name] = subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL)

    def client(self):
        return distributed.Client(self.address, timeout=90, set_as_default=False)

    def start_all(self, workers):
        self.start("scheduler", "scheduler", "--port", str(self.port))
        for name in workers:
            options = ["--name", name, "--no-nanny", "--nthreads", "1", "--local-directory", self.folder]
            self.start(name, "worker", self.address, *options)
        with self.client() as client:
            if workers:
                client.wait_for_workers(len(workers), 90)

    def kill(self, *names):
        for name in names or list(self.processes):
            process = self.processes.pop(name)
            process.kill()
            process.wait()


@pytest.fixture
def dask(tmp_path):
    running = Dask(tmp_path)
    yield running
    if client := cluster._clients.pop(running.address, None):
        client.close()
    running.kill()


def result():
    return scores(compare(customers(), models=["logistic", "lda", "knn"], tune=True))


def test_a_missing_scheduler_is_named(monkeypatch):
    monkeypatch.setenv("CLFLAB_SCHEDULER", "nonsense://127.0.0.1")
    with pytest.raises(InputError, match="No Dask scheduler"):
        result()


def test_a_scheduler_with_no_workers_is_named(dask, monkeypatch):
    dask.start_all([])
    monkeypatch.setenv("CLFLAB_SCHEDULER", dask.address)
    monkeypatch.setattr(cluster, "ANSWER_SECONDS", 2)
    with pytest.raises(InputError, match="has no workers"):
        result()


def test_results_survive_losing_the_only_holder_of_the_data_and_then_the_scheduler(dask, monkeypatch):
    expected = result()
    dask.start_all(["holder", "other"])
    monkeypatch.setenv("CLFLAB_SCHEDULER", dask.address)
    scatter = distributed.Client.scatter

    def scatter_to_one(client, data, **options):
        """As things stand once Dask's memory manager has dropped the spare copies."""
        monkeypatch.setattr(distributed.Client, "scatter", scatter)
        return scatter(client, data, **options | {"workers": ["holder"], "broadcast": False})

    def submit_to_holder(client, *arguments, **options):
        place = {"workers": ["holder"]} if "holder" in dask.processes else {}
        return submit(client, *arguments, **options, **place)

    class Saboteur(Watcher):
        def may_continue(self):
            if self.progress > 0.1 and "holder" in dask.processes:
                dask.kill("holder")
            return True

    submit = distributed.Client.submit
    monkeypatch.setattr(distributed.Client, "scatter", scatter_to_one)
    monkeypatch.setattr(distributed.Client, "submit", submit_to_holder)
    token = WATCHER.set(Saboteur())
    try:
        assert result() == expected
    finally:
        WATCHER.reset(token)
    assert "holder" not in dask.processes

    dask.kill()
    monkeypatch.setattr(cluster, "ANSWER_SECONDS", 2)
    with pytest.raises(InputError, match="No Dask scheduler"):
        result()
    monkeypatch.setattr(cluster, "ANSWER_SECONDS", 30)
    dask.start_all(["new"])
    assert result() == expected
