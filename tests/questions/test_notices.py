import pytest

import markov_skill as ms


@pytest.mark.parametrize(
    "question", ["distribution", "simulate", "advise", "by_character", "formula", "diagram", "export"]
)
def test_each_question_reports_a_rule_that_never_fires(question):
    challenge = ms.challenge("classic", party=[9], rules=["rising-dc"], successes=2, failures=1)
    (notice,) = challenge.solve().notices
    assert notice in " ".join(getattr(challenge, question)().to_text().split())
