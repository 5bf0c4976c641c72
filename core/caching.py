"""Values that several threads share and that only the first of them computes."""

import threading
from collections.abc import Callable
from typing import Any


class cached_property[T]:
    """`functools.cached_property` with a lock for each value."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        known, name = vars(instance), self._compute.__name__
        with known.setdefault(f"_{name}_lock", _Lock()).lock:
            if name not in known:
                known[name] = self._compute(instance)
        value: T = known[name]
        return value


class _Lock:
    """A lock that does not stop its owner from being sent to a worker."""

    def __init__(self) -> None:
        self.lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Lock, ()
