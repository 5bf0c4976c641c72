"""Running native code in a process of its own, where an abort, a hang or a flood of memory harms nobody.

The pickles on both pipes are written by this module, never by a user.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, Literal

import psutil

from .errors import InputError
from .execution import claim_memory
from .memory import working_bytes

Cause = Literal["failure", "memory", "time"]

POLL_SECONDS = 0.01
BYTES_FOR_EACH_CHILD = 2_000_000_000
_TURNS = threading.Semaphore(max(working_bytes() // BYTES_FOR_EACH_CHILD, 1))


class ChildStopped(Exception):
    """The child gave no answer. The caller knows what to tell the user."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


def run_isolated[T](function: Callable[..., T], *arguments: Any, cpu_seconds: float, max_bytes: int) -> T:
    """`function(*arguments)` in a child process, which starts as quickly as the function's module imports.

    An InputError passes through. Any other failure, or passing a limit, raises `ChildStopped`.
    """
    max_bytes = min(max_bytes, working_bytes())
    claim_memory(max_bytes // 2)
    with _TURNS, start_python(serve) as child, ThreadPoolExecutor(1) as pool:
        try:
            exchange = pool.submit(_exchange, child, (function, arguments))
            with suppress(psutil.NoSuchProcess):
                _watch(psutil.Process(child.pid), exchange, cpu_seconds, max_bytes)
            answer: T | InputError | ChildStopped = exchange.result()
        except OSError, EOFError, pickle.UnpicklingError:
            raise ChildStopped("failure") from None
        finally:
            child.kill()
    if isinstance(answer, InputError | ChildStopped):
        raise answer
    return answer


def start_python(main: Callable[[], None]) -> subprocess.Popen[bytes]:
    """A process that runs `main`, with pipes to and from it."""
    program = f"from {main.__module__} import {main.__name__} as main; main()"
    return subprocess.Popen(
        # -P and PYTHONPATH give the child exactly our own import path.
        [sys.executable, "-P", "-c", program],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # A panic's own report would spoil the command line's one-line error.
        stderr=None if logging.getLogger(__name__).isEnabledFor(logging.DEBUG) else subprocess.DEVNULL,
    )


def _exchange(child: subprocess.Popen[bytes], request: Any) -> Any:
    assert child.stdin is not None
    assert child.stdout is not None
    with child.stdin:
        pickle.dump(request, child.stdin, protocol=5)
    return pickle.load(child.stdout)


def _watch(child: psutil.Process, exchange: Future[Any], cpu_seconds: float, max_bytes: int) -> None:
    """Resident memory is watched, not capped, since allocators reserve far more addresses than they use."""
    while not wait([exchange], POLL_SECONDS).done:
        # On Windows a virtual environment's python is a launcher, and its child does the work.
        family = [child, *child.children()] if sys.platform == "win32" else [child]
        if sum(process.memory_info().rss for process in family) > max_bytes:
            raise ChildStopped("memory")
        if sum(process.cpu_times().user + process.cpu_times().system for process in family) > cpu_seconds:
            raise ChildStopped("time")


def serve() -> None:
    """The child's side."""
    pipe = sys.stdout.buffer
    sys.stdout = sys.stderr
    function, arguments = pickle.load(sys.stdin.buffer)
    try:
        answer = function(*arguments)
    except InputError as error:
        answer = error
    except MemoryError:
        answer = ChildStopped("memory")
    pickle.dump(answer, pipe, protocol=5)
    pipe.flush()
