import json
from contextlib import closing

import pytest

from markov_skill.limits import Limits
from markov_skill.web import workers as module
from markov_skill.web.workers import Workers

SLOW = "table", json.dumps({"challenge": "stalker0", "play": "optimal", "columns": "level=1..30"}).encode()
QUICK = "solve", b"{}"


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.setattr(module, "WARM_WORKERS", 1)
    with closing(Workers(Limits())) as started:
        yield started


def last(events):
    return list(events)[-1]


def under_way(workers):
    events = workers.ask(*SLOW)
    next(event for event in events if event["progress"][2])
    (worker,) = workers._busy
    return events, worker


@pytest.mark.slow
def test_a_question_that_is_dropped_stops(workers, monkeypatch):
    monkeypatch.setattr(module, "GRACE", 60)
    events, worker = under_way(workers)
    events.close()
    assert worker.process.is_alive() and not worker.busy
    assert last(workers.ask(*QUICK))["answer"]["win"]["text"] == "7.4%"


@pytest.mark.slow
def test_one_that_does_not_stop_is_killed(workers, monkeypatch):
    monkeypatch.setattr(module, "GRACE", 0)
    events, worker = under_way(workers)
    events.close()
    assert not worker.process.is_alive()


@pytest.mark.slow
def test_a_worker_that_dies_is_reported_and_replaced(workers):
    events, worker = under_way(workers)
    worker.process.kill()
    assert "stopped" in last(events)["error"]
    assert "answer" in last(workers.ask(*QUICK))


@pytest.mark.slow
def test_the_limits(workers, monkeypatch):
    workers.seconds = 0.2
    assert "limit of 0.2 seconds" in last(workers.ask(*SLOW))["error"]
    workers.seconds, workers.limits = 120, Limits(memory=1)
    monkeypatch.setattr(module, "IDLE_MEGABYTES", 0)
    assert "limit on memory" in last(workers.ask(*SLOW))["error"]
    monkeypatch.setattr(module, "MOST_WORKERS", 0)
    assert "questions at once" in last(workers.ask(*QUICK))["error"]
