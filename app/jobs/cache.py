"""Results that all visitors share."""

import pickle
import threading
from collections.abc import Iterator, MutableMapping
from typing import Any, NamedTuple

from cachetools import LRUCache

BOOKKEEPING_BYTES = 2_000  # what even the smallest result takes as Python objects


class _Sized(NamedTuple):
    value: Any
    size: int


def size_of(value: Any) -> int:
    # Pickled only to be measured: arrays are handed over as buffers, with no copy.
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    return BOOKKEEPING_BYTES + len(rest) + sum(memoryview(buffer).nbytes for buffer in buffers)


class Cache(MutableMapping[str, Any]):
    """Drops what was used longest ago. Keys come from contents, so equal keys mean equal results."""

    def __init__(self, max_bytes: int) -> None:
        self._items: LRUCache[str, _Sized] = LRUCache(max_bytes, lambda item: item.size)
        self._lock = threading.Lock()

    def __getitem__(self, key: str) -> Any:
        with self._lock:
            return self._items[key].value

    def __setitem__(self, key: str, value: Any) -> None:
        size = size_of(value)
        with self._lock:
            if size <= self._items.maxsize:
                self._items[key] = _Sized(value, size)

    def __delitem__(self, key: str) -> None:
        with self._lock:
            del self._items[key]

    def __iter__(self) -> Iterator[str]:
        with self._lock:
            return iter(list(self._items))

    def __len__(self) -> int:
        return len(self._items)

    def clear(self) -> None:
        with self._lock:
            self._items.clear()
