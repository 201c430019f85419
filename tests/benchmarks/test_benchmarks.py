"""The benchmarks still run, and notice a wrong answer. Nothing here looks at a time."""

import pytest

import markov_skill as ms
from tests.benchmarks import jobs, peers, sharing


def test_a_workload_is_checked_against_its_stored_answer(capsys):
    work = peers.WORKLOADS["classic-small"]
    peers.compare("classic-small", work, [], runs=1)
    assert "classic-small" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="wrong"):
        peers.compare("classic-small", work | {"expected": {"win": 0.08}}, [], runs=1)


@pytest.mark.slow
@pytest.mark.parametrize("number", [0, len(sharing.TABLES)], ids=["table", "search"])
def test_shared_work_is_checked_against_each_cell_alone(number, monkeypatch):
    assert sharing.costs(sharing.JOBS[number])["cells"] > 3
    monkeypatch.setattr(sharing, "alone", lambda game, cells: [ms.Number.of(2)] * len(cells))
    with pytest.raises(SystemExit, match="wrong"):
        sharing.costs(sharing.JOBS[number])


@pytest.mark.parametrize(
    "job", [job for job in jobs.GROUPS["questions"] if job.challenge == "classic"], ids=lambda job: job.command
)
def test_each_question_passes_its_check(job):
    assert job.holds(job.game(), job.ask(job.game()).to_dict())
