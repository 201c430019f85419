"""What a rule's author can get wrong, and what the engine must get right for him."""

import itertools
import operator
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from markov_skill import analysis
from markov_skill.errors import LimitError, RuleError
from markov_skill.limits import Effort, Limits
from markov_skill.rules import LOSS, WIN, Count, Ending, Flag, Party, Setup, System, Track, d, d6, exploding, then
from tests import naive


def game(turn, **variables):
    """One character, whose turn is this function of the scene; None goes on to the next round."""

    class Game(System):
        def variables(self):
            return variables

        def turn(self, scene, who):
            return turn(scene) or self.next_turn(scene, who)

    return Setup(Game, party=Party.of([0]))


def win(setup, play="typical"):
    return analysis.solve(setup, play).chance("win")


OPERATIONS = [
    getattr(operator, name) for name in ("add", "sub", "mul", "floordiv", "lt", "le", "eq", "ne", "ge", "gt")
] + [min, max, lambda a, b: abs(a) % 3 - -b]
terms = st.recursive(
    st.sampled_from(["die", "other", "count"]) | st.integers(-3, 7) | st.just(Fraction(5, 2)),
    lambda inner: st.tuples(st.sampled_from(OPERATIONS), inner, inner),
    max_leaves=5,
)


def value_of(term, names):
    if not isinstance(term, tuple):
        return names.get(term, term)
    operation, left, right = term[0], value_of(term[1], names), value_of(term[2], names)
    return 0 if operation is operator.floordiv and right == 0 else operation(left, right)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(terms)
def test_lazy_numbers_behave_as_ints(term):
    def turn(scene):
        if not scene.ready:
            scene.ready, scene.number = True, scene.roll(d(4)) - 2
            return None
        value = value_of(term, {"die": scene.roll(d6), "other": scene.roll(d(3)), "count": scene.number})
        return Ending(str(int(value * 4)))

    setup = game(turn, ready=Flag(), number=Count())
    naive.assert_agrees(analysis.solve(setup), naive.solve(setup))


def test_a_choice_knows_what_has_been_rolled():
    def turn(scene):
        die = scene.roll(d6)
        return WIN if scene.choose(range(1, 7), ask="Which face?") == die else LOSS

    assert (win(game(turn)), win(game(turn), "optimal")) == (Fraction(1, 6), 1)


def test_a_choice_does_not_know_what_is_still_to_be_rolled():
    def turn(scene):
        return WIN if scene.choose(range(1, 7), ask="Which face?") == scene.roll(d6) else LOSS

    assert win(game(turn), "optimal") == Fraction(1, 6)


def test_exploding_dice_need_no_cut_off():
    assert win(game(lambda scene: WIN if scene.roll(exploding(6)) >= 20 else LOSS)) == Fraction(5, 6**4)
    with pytest.raises(LimitError, match="no highest total"):
        win(game(lambda scene: Ending(str(int(scene.roll(exploding(6)))))))


def test_a_state_may_need_more_than_63_bits():
    def turn(scene):
        if scene.roll(d6) == 1:
            return LOSS
        unused = next((key for key in range(90) if not scene.used[key]), None)
        if unused is None:
            return WIN
        scene.used[unused] = True
        return None

    assert win(game(turn, used=Flag(each=range(90)))) == Fraction(5, 6) ** 91


@pytest.mark.parametrize("step", [700, -700])
def test_a_count_outgrows_its_guessed_range(step):
    def turn(scene):
        scene.gold += step
        return WIN if abs(scene.gold) >= 70_000 else None

    assert analysis.solve(game(turn, gold=Count())).totals["rounds"] == 100


def test_there_may_be_more_places_than_first_guessed():
    def countdown(scene, left):
        return then(countdown, left - 1) if left else WIN

    assert analysis.solve(game(lambda scene: then(countdown, 2500))).states == 2502


def rises(scene):
    scene.stress += 1


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        (game(rises, stress=Count(high=3)), "stress rises to 4, over its most, 3"),
        (game(lambda scene, calls=itertools.count(): Ending(str(next(calls)))), "two different things"),  # noqa: B008
        (
            game(lambda scene, calls=itertools.count(2): WIN if scene.roll(d6) < next(calls) else LOSS),  # noqa: B008
            "two different things",
        ),
        (game(lambda scene: scene.tally("check")), "Did you mean 'checks'"),
        (game(lambda scene: scene.tally("checks", -1)), "only rises"),
        (game(lambda scene: 6 // (scene.roll(d6) - 1) and WIN), r"ZeroDivisionError.* at test_engine.py:\d+"),
        (game(lambda scene: scene.pick([])), "from nothing"),
        (game(lambda scene: then(rises, [])), "cannot be lists"),
        (game(lambda scene: scene.choose([1, 2], ask="?", allowed=lambda _: False)), "option .*allowed"),
    ],
)
@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_a_faulty_rule_is_named(setup, message, play):
    with pytest.raises(RuleError, match=message):
        analysis.solve(setup, play)


def test_a_fault_that_play_cannot_reach_is_no_fault():
    def turn(scene):
        scene.tally("checks", 6 // (5 - scene.misses))
        scene.add("misses", 1)

    assert analysis.solve(game(turn, misses=Track(5, LOSS))).totals["checks"] == 1 + 1 + 2 + 3 + 6


@pytest.mark.parametrize("limit", ["states", "steps", "memory"])
def test_a_counter_that_grows_for_ever_is_refused_by_name(limit):
    with pytest.raises(LimitError, match=f"above all in stress.*limit on {limit}"):
        analysis.solve(game(rises, stress=Count()), effort=Effort(limits=Limits(**{limit: 50 * (limit != "memory")})))


def test_too_many_cases_are_refused():
    setup = game(lambda scene: Ending(str(scene.roll(d(100)) * scene.roll(d(100)))))
    with pytest.raises(LimitError, match="limit of 500 cases"):
        analysis.solve(setup, effort=Effort(limits=Limits(cases=500)))
