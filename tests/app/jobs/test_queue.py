import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest

from clflab.app.jobs import budget
from clflab.app.jobs.cache import Cache
from clflab.app.jobs.job import Visitor
from clflab.app.jobs.queue import Queue
from clflab.core.execution import Cancelled, checkpoint, claim_memory, let_others_first

MB = 10**6


def guest():
    return Visitor(lambda: True)


def endless():
    while True:
        checkpoint()
        time.sleep(0.002)


def test_the_cache_is_bounded_in_bytes():
    cache = Cache(3_000_000)
    for key in "abcde":
        cache[key] = {"values": np.zeros(100_000)}
    cache["too large"] = np.zeros(400_000)
    assert set(cache) == set("cde")


def test_a_new_request_cancels_the_one_that_it_outdates():
    queue, visitor = Queue(Cache(10**6)), Visitor(lambda: True)
    old = queue.submit("old", endless, visitor, "page")
    assert queue.submit("new", lambda: 7, visitor, "page").future.result(30) == 7
    assert isinstance(old.future.exception(30), Cancelled)


def test_shared_work_stops_only_when_its_last_visitor_leaves():
    queue, present = Queue(Cache(10**6)), {"a", "b"}
    first, second = (queue.submit("same", endless, Visitor(lambda n=n: n in present), "page") for n in "ab")
    assert first is second
    present.remove("a")
    with pytest.raises(TimeoutError):
        first.future.result(0.2)
    present.remove("b")
    assert isinstance(first.future.exception(30), Cancelled)


def test_no_more_jobs_run_at_once_than_there_are_turns():
    queue, release = Queue(Cache(10**6), turns=2), threading.Event()
    jobs = [queue.submit(key, lambda: release.wait(30), guest(), "page") for key in "ab"]
    third = queue.submit("c", lambda: 7, guest(), "page")
    with pytest.raises(TimeoutError):
        third.future.result(0.3)
    release.set()
    assert [job.future.result(30) for job in (*jobs, third)] == [True, True, 7]


def test_a_long_job_stands_still_while_a_short_one_has_its_turn(monkeypatch):
    monkeypatch.setattr("clflab.app.jobs.job.FIRST_TURN_SECONDS", 0.5)
    queue, visitor, steps = Queue(Cache(10**6), turns=1), guest(), []

    def counting():
        while True:
            checkpoint()
            steps.append(1)
            time.sleep(0.002)

    def steps_taken_meanwhile():
        time.sleep(0.15)  # the long job learns of its lost turn at its next look
        before = len(steps)
        time.sleep(0.1)
        return len(steps) - before

    long = queue.submit("long", counting, visitor, "page")
    while long.age < 3:
        time.sleep(0.01)
    assert queue.submit("short", steps_taken_meanwhile, guest(), "page").future.result(30) == 0
    assert not long.future.done()
    visitor.wants.clear()


def test_a_job_whose_first_results_are_out_gives_way_to_a_new_one(monkeypatch):
    monkeypatch.setattr("clflab.app.jobs.job.FIRST_TURN_SECONDS", 10)  # so that time alone does not do it
    queue, visitor = Queue(Cache(10**6), turns=1), guest()
    first = queue.submit("first", lambda: (let_others_first(), endless()), visitor, "page")
    try:
        assert queue.submit("second", lambda: 7, guest(), "page").future.result(5) == 7
        assert not first.future.done()
    finally:
        visitor.wants.clear()


def test_a_panic_in_a_library_ends_the_job_with_a_sentence():
    class PanicException(BaseException):
        pass

    def panic():
        raise PanicException

    assert "library fail" in Queue(Cache(10**6)).submit("a", panic, guest(), "page").future.result(30).message


@pytest.fixture
def memory(monkeypatch):
    """A budget of 1,000 MB, of which `used` is taken."""
    state = SimpleNamespace(used=lambda: 400 * MB)
    monkeypatch.setattr(budget, "budget_bytes", lambda: 1000 * MB)
    monkeypatch.setattr(budget, "resident_bytes", lambda: state.used())
    return state


def claiming(megabytes, then=lambda: 7):
    return lambda: (claim_memory(megabytes * MB), then())[1]


def test_a_job_waits_for_the_memory_that_another_has_claimed(memory):
    queue, release = Queue(Cache(10**6)), threading.Event()
    first = queue.submit("first", claiming(400, lambda: release.wait(30)), guest(), "page")
    while not first.claimed_bytes:
        time.sleep(0.01)
    second = queue.submit("second", claiming(400), guest(), "page")
    assert queue.submit("small", claiming(100), guest(), "page").future.result(30) == 7
    with pytest.raises(TimeoutError):
        second.future.result(0.3)
    release.set()
    assert second.future.result(30) == 7


def test_what_cannot_fit_is_refused_but_may_be_tried_again(memory):
    queue = Queue(Cache(10**6))
    assert "too little memory" in queue.submit("a", claiming(700), guest(), "page").future.result(30).message
    assert "a" not in queue.cache
    memory.used = lambda: 200 * MB
    assert queue.submit("a", claiming(700), guest(), "page").future.result(30) == 7


def test_stored_results_are_given_up_before_work_is_refused(memory):
    queue = Queue(Cache(10**6))
    idle = queue.admit(guest())
    queue.cache["old"] = idle.kept["table"] = ("old", 1)
    memory.used = lambda: (200 + 300 * len(queue.cache) + 300 * len(idle.kept)) * MB
    assert queue.submit("a", claiming(100), guest(), "page").future.result(30) == 7
    assert idle.kept
    assert queue.submit("b", claiming(700), guest(), "page").future.result(30) == 7
    assert not idle.kept


def test_work_that_outgrows_its_claim_starts_again(memory):
    attempts = []

    def grow_once():
        attempts.append(1)
        if len(attempts) == 1:
            memory.used = lambda: 1100 * MB
            try:
                endless()
            finally:
                memory.used = lambda: 400 * MB
        return len(attempts)

    job = Queue(Cache(10**6)).submit("a", claiming(100, grow_once), guest(), "page")
    assert job.future.result(30) == 2
    assert job.claimed_bytes == 200 * MB


def test_work_that_can_never_fit_is_stopped(memory):
    def grow():
        memory.used = lambda: 1100 * MB
        endless()

    job = Queue(Cache(10**6)).submit("a", claiming(100, grow), guest(), "page")
    assert "too little memory" in job.future.result(30).message
