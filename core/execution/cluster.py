"""Running tasks on a Dask cluster, whose workers and scheduler may come and go."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from ..errors import InputError
from ..text import quoted
from .native import IMPORT_LOCK, single_blas_thread
from .watching import checkpoint

ANSWER_SECONDS = 10  # how long to wait for the scheduler, and for a first worker
POLL_SECONDS = 0.2
MAX_ATTEMPTS = 3

_clients: dict[str, Any] = {}
_clients_lock = threading.Lock()


class Cluster:
    def __init__(self, address: str) -> None:
        self.address = address

    def run[Shared, Item, Result](
        self, task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        """Dask cannot make sent data again once its holder is lost, so it is sent again for what is left."""
        pending = dict(enumerate(items))
        for _ in range(MAX_ATTEMPTS):
            client = self._ready_client()
            with suppress(CancelledError, OSError):
                for position, result in _attempt(client, task, shared, dict(pending)):
                    del pending[position]
                    yield position, result
            if not pending:
                return
        raise InputError("The Dask cluster keeps losing this work; check its workers' memory and logs.")

    def _ready_client(self) -> Any:
        with _clients_lock:
            client = _clients.pop(self.address, None)
            if client is None or not _is_connected(client):
                client = self._connect()
            _clients[self.address] = client
        try:
            client.wait_for_workers(1, ANSWER_SECONDS)
        except OSError:  # which includes a timeout
            raise InputError(
                f"The Dask scheduler at {quoted(self.address)} has no workers; start one or unset "
                "CLFLAB_SCHEDULER."
            ) from None
        return client

    def _connect(self) -> Any:
        try:
            with IMPORT_LOCK:
                from distributed import Client

            return Client(self.address, timeout=ANSWER_SECONDS, set_as_default=False)
        except ImportError:
            raise InputError(
                "A Dask scheduler is set, but Dask is missing; install the `dask` extra."
            ) from None
        except OSError, ValueError:
            raise InputError(
                f"No Dask scheduler answers at {quoted(self.address)}; start one or unset CLFLAB_SCHEDULER."
            ) from None


def _is_connected(client: Any) -> bool:
    if client.status != "running":
        client.close()
    return bool(client.status == "running")


def _attempt[Shared, Item, Result](
    client: Any, task: Callable[[Shared, Item], Result], shared: Shared, items: dict[int, Item]
) -> Iterator[tuple[int, Result]]:
    (data,) = client.scatter([shared], broadcast=True, hash=False, timeout=ANSWER_SECONDS)
    finished: SimpleQueue[Any] = SimpleQueue()
    positions = {}
    try:
        for position, item in items.items():
            future = client.submit(_perform, task, data, item, pure=False, priority=-position)
            future.add_done_callback(finished.put)
            positions[future] = position
        while positions and client.status == "running":
            checkpoint()
            with suppress(Empty):
                future = finished.get(timeout=POLL_SECONDS)
                if future.status == "error" and _killed_its_workers(future.exception()):
                    return
                yield positions.pop(future), future.result(ANSWER_SECONDS)
    finally:
        if client.status == "running":
            client.cancel([*positions, data])


def _killed_its_workers(error: BaseException) -> bool:
    with IMPORT_LOCK:
        from distributed import KilledWorker

    return isinstance(error, KilledWorker)


def _perform[Shared, Item, Result](
    task: Callable[[Shared, Item], Result], shared: Shared, item: Item
) -> Result:
    with single_blas_thread():
        return task(shared, item)
