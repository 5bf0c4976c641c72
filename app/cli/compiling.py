"""On the first run after installing, a second process compiles the loops that are needed last.

numba compiles one loop at a time in each process, and hands them over through its cache on disk.
"""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from clflab.core.execution import CORES
from clflab.core.isolation import start_python
from clflab.core.jit.compiler import on_first_compilation
from clflab.core.matrix import Matrix
from clflab.core.models.neighbours import KNN
from clflab.core.models.perceptron import Perceptron
from clflab.core.models.training import TrainingSet


@contextmanager
def compiling_ahead() -> Iterator[None]:
    children: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        if CORES > 1:
            children.append(start_python(compile_last_loops))

    try:
        with on_first_compilation(start):
            yield
    finally:
        for child in children:
            with child:
                child.kill()


def compile_last_loops() -> None:
    train = TrainingSet(Matrix.of(np.eye(4, 2)), np.arange(4) % 2, classes=2)
    Perceptron().learn(train)
    KNN().learn(train).rule.scores(train.X)
