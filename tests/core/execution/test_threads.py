"""Threads, and the native libraries that they share."""

import os
import subprocess
import sys
import textwrap
import threading
import time

import pytest
from serving import ROOT

from clflab.core.execution import Cancelled, Threads, checkpoint


def python(code, **environment):
    """In a fresh process, since these are about what is loaded and set for a whole process."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_blas_is_limited_and_restored_whichever_threads_come_and_go():
    code = """
        from concurrent.futures import ThreadPoolExecutor
        import numpy, threadpoolctl
        from clflab.core.execution import single_blas_thread

        def show():
            print(max(library["num_threads"] for library in threadpoolctl.threadpool_info()))

        threadpoolctl.threadpool_limits(3)  # the user's own setting makes theirs the controlling thread
        first, second = single_blas_thread(), single_blas_thread()
        with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
            one.submit(first.__enter__).result()
            other.submit(second.__enter__).result()
            one.submit(first.__exit__, None, None, None).result()
            show()
            other.submit(second.__exit__, None, None, None).result()
            show()
            threadpoolctl.threadpool_limits(2)
            show()
    """
    assert python(code) == ["1", "3", "2"]


def test_sixteen_threads_can_be_the_first_to_need_scikit_learn():
    code = """
        from clflab.core import compare, generated_frame
        from clflab.core.execution import executors

        executors.CORES, executors.THREADED_CELLS = 16, 0
        models = ["naive_bayes", "rbf_svm", "boosting"]
        result = compare(generated_frame("moons", {"rows": 60}), models=models, repeats=1)
        print(*result.leaderboard["status"])
    """
    assert python(code) == ["ok"] * 3


def test_tasks_stop_when_their_caller_is_interrupted():
    stopped = threading.Event()
    started = threading.Event()

    def task(_, interrupts):
        if interrupts:
            started.wait(30)
            raise KeyboardInterrupt
        started.set()
        try:
            for _ in range(2000):
                checkpoint()
                time.sleep(0.005)
        except Cancelled:
            stopped.set()

    with pytest.raises(KeyboardInterrupt):
        list(Threads(2).run(task, None, [False, True]))
    assert stopped.is_set()
