"""What starts with the server: the guard on uploads, and compiling loops before a visitor needs them."""

import threading

from clflab.core import compare, generated_frame
from clflab.core.execution import WATCHER, Watcher

from .uploads import guard_uploads


def warm_up() -> None:
    guard_uploads()
    threading.Thread(target=_exercise, daemon=True).start()


def _exercise() -> None:
    WATCHER.set(Watcher())  # or the server's terminal would show a progress bar
    frame = generated_frame("credit", {"rows": 200})
    compare(frame, "student", repeats=1, folds=2)
    compare(
        frame,
        "student",
        repeats=1,
        folds=2,
        models=["logistic"] * 2,
        params={"logistic": {"optimiser": "sgd"}, "logistic_2": {"l1": 1}},
    )
