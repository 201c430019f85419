"""The workloads as PRISM-language models, solved by Storm.

Counters run down (`need` successes, `spare` failures), so the cells of a table share their states:
a first step deals out the cells and the answers are read off its successors. A challenge is won at
`need=0`, and is over wherever no command is enabled.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import stormpy

from tests.benchmarks.common import (
    ABILITY,
    EASY,
    HARD,
    HARM,
    LIMITS,
    MEDIUM,
    MODERATE,
    POOLS_DC,
    SIZES,
    Answer,
    Unsupported,
    Workload,
    chance,
    pool_sizes,
)
from tests.benchmarks.prism import Branch, Update, command, program
from tests.benchmarks.storm_table import table

TURN, GIVE, NEAR, FAR, OVER = range(5)  # Stalker0's phases; a NEAR miss needs +4, a FAR one +6
LOST: Update = {"phase": OVER}


def classic(work: Workload) -> Iterator[str]:
    n, live = len(work.party), "need>0 & spare>0"
    starts = [{"need": c["successes"], "spare": c["failures"], "dc": c["dc"]} for c in work.cells()]
    tops = {name: max(start[name] for start in starts) for name in starts[0]} | {"turn": n - 1}
    head, commands = "dtmc", []
    for i, modifier in enumerate(work.party):
        p = f"min(20,max(0,{21 + modifier}-dc))/20"
        if work.formula:
            p = f"p{i + 1}"
            head += f"\nconst double {p};"
        onward = f"(turn'={(i + 1) % n})"
        commands.append(f"[] turn={i} & {live} -> {p}:(need'=need-1)&{onward} + 1-{p}:(spare'=spare-1)&{onward};")
    yield program(tops, starts, commands, f"turn=0 & {live}", head)


def race(need: int, spare: int, steps: list[tuple[str, dict[int, Fraction]]]) -> str:
    """Each step of a round lowers one of the two counters by a random amount."""
    live, commands = "need>0 & spare>0", []
    for i, (name, amounts) in enumerate(steps):
        onward: Update = {"turn": (i + 1) % len(steps)}
        hits = [(p, onward | {name: f"max(0,{name}-{amount})"}) for amount, p in amounts.items()]
        commands.append(command(f"turn={i} & {live}", [*hits, (Fraction(1) - sum(amounts.values()), onward)]))
    start = {"need": need, "spare": spare}
    return program(start | {"turn": len(steps) - 1}, [start], commands, f"turn=0 & {live}")


def random_miss(party: list[int], dc: int) -> Fraction:
    return 1 - Fraction(sum(chance(modifier, dc) for modifier in party), len(party))


def pools(work: Workload) -> Iterator[str]:
    complexity, miss = work.settings["complexity"], random_miss(work.party, POOLS_DC)
    turns = [("need", {die + ABILITY: chance(m, POOLS_DC) / 6 for die in range(1, 7)}) for m in work.party]
    action = "spare", {die + HARM: miss / 6 for die in range(1, 7)}
    yield race(*pool_sizes(complexity), turns + [action] * complexity)


def complication(work: Workload) -> Iterator[str]:
    need, spare, checks = SIZES[work.settings["size"]]
    turns = [("need", {1: chance(modifier, MODERATE)}) for modifier in work.party]
    yield race(need, spare, turns + [("spare", {1: random_miss(work.party, MODERATE)})] * checks)


def involved(work: Workload) -> Iterator[str]:
    """For `escalate` never. A catastrophe leads to turn=n."""
    n, doom, commands = len(work.party), Fraction(work.settings["catastrophe"]), []
    for i, modifier in enumerate(work.party):
        branches: list[Branch] = []
        for die in range(1, 21):
            margin = max(0, die + modifier - work.settings["dc"])
            branches.append(((1 - doom) / 20, {"need": f"max(0,need-{margin})", "turn": (i + 1) % n}))
            branches.append((doom / 20, {"need": f"need>{margin}?1:0", "turn": n}))
        commands.append(command(f"turn={i} & need>0", branches))
    start = {"need": work.settings["complexity"]}
    yield program(start | {"turn": n}, [start], commands, "turn=0 & need>0")


class Stalker0:
    """The choice to reroll is made before the roll, as a plan, so it needs no states of its own.

    Per character: `g` holds the Guiding Light's +2, `r` rerolls, `s` has surged, `b` has tried Bold
    Recovery. The turn moves on at once, so in the later phases the actor is the one before `turn`.
    Optimal play has many commands, which build faster when grouped behind the gates of a second module.
    """

    def __init__(self, party: list[int], optimal: bool, shift: int, complexities: list[int]) -> None:
        self.party, self.optimal, self.shift, self.n = party, optimal, shift, len(party)
        self.starts = [dict(zip(("need", "spare"), LIMITS[c], strict=False)) for c in complexities]
        everyone, lowest = range(self.n), party.index(min(party))
        self.lights = list(everyone) if optimal else [lowest]
        self.takers = [(i + 1) % self.n for i in self.lights]
        need, spare = LIMITS[max(complexities)]
        rounds = (need + spare - 2) // (self.n - 1) + 1
        self.tops = {"need": need, "spare": spare, "turn": self.n - 1, "phase": OVER}
        self.tops |= {f"g{i}": 1 for i in self.takers} | {f"r{i}": rounds for i in self.lights}
        self.tops |= {f"{name}{i}": 1 for name in "sb" for i in everyone} | ({"lit": 1} if optimal else {})
        self.gates: dict[str, str] = {}
        self.commands: list[str] = []

    def add(self, gate: str, guard: str, branches: list[Branch]) -> None:
        if self.optimal:
            action = self.gates.setdefault(gate, f"a{len(self.gates)}")
            self.commands.append(command(guard.removeprefix(" & ") or "true", branches, action))
        else:
            self.commands.append(command(gate + guard, branches))

    def bonuses(self, who: int, trials: bool, counted: bool) -> Iterator[tuple[str, int, Update]]:
        """A guard, the total modifier under it, and what the check uses up."""
        guided: list[tuple[str, int, Update]] = [("", 0, {})]
        surges = guided[:]
        if who in self.takers:
            guided = [(f" & g{who}=0", 0, {}), (f" & g{who}=1", 2, {f"g{who}": 0})]
        if self.optimal or (trials and counted):
            surges = [("" if self.optimal else f" & s{who}=1", 0, {}), (f" & s{who}=0", 2 + trials, {f"s{who}": 1})]
        for (guard, bonus, used), (guard2, bonus2, used2) in product(guided, surges):
            yield guard + guard2, self.party[who] + bonus + bonus2 - self.shift, used | used2

    def check(self, gate: str, guard: str, who: int, used: Update, results: list[Branch], may_keep: bool) -> None:
        """`results` run from best to worst; a plan keeps so many of them and rerolls the rest."""
        r, first = f"r{who}", [(p, used | update) for p, update in results]
        may_keep &= self.optimal
        optional = who not in self.lights or (may_keep and results[-1][1] is not LOST)
        self.add(gate, guard if optional else f"{guard} & {r}=0", first)
        if who in self.lights:
            again = [(p, update | {r: r if r in update else f"{r}-1"}) for p, update in first]
            for kept in range(1, len(results)) if may_keep else [1]:
                rest = sum(p for p, _ in results[kept:])
                self.add(gate, f"{guard} & {r}>0", first[:kept] + [(rest * p, update) for p, update in again])

    def turn(self, who: int, trials: bool) -> None:
        gate = f"turn={who} & phase={TURN} & spare{'=' if trials else '>'}1 & need>0"
        onward: Update = {"turn": (who + 1) % self.n}
        if self.optimal and who == self.n - 1:
            onward["lit"] = 0
        if who in self.lights:
            gift: Update = {"phase": GIVE} if self.optimal else {f"g{self.takers[0]}": 1}
            for guard, total, used in self.bonuses(who, trials, counted=False):
                p = chance(total, EASY)
                if self.optimal:
                    guard, used = guard + " & lit=0", used | {"lit": 1}
                results = [(p, gift | {f"r{who}": f"r{who}+1"}), (1 - p, {})]
                self.check(gate, guard, who, used | onward, results, may_keep=True)
            if not self.optimal:
                return
        for guard, total, used in self.bonuses(who, trials, counted=True):
            p, near, far = (chance(total + bonus, MEDIUM) for bonus in (0, 4, 6))
            results = [(p, {"need": "need-1"}), (1 - p, {"spare": "spare-1"})]
            if trials:
                results[1:] = [(near - p, {"phase": NEAR}), (far - near, {"phase": FAR}), (1 - far, LOST)]
            self.check(gate, guard, who, used | onward, results, may_keep=True)

    def recovery(self, who: int, phase: int) -> None:
        def eligible(i: int) -> str:
            return f"b{i}=0 & turn!={(i + 1) % self.n}"

        order = sorted(range(self.n), key=lambda i: -self.party[i])
        better = [] if self.optimal else order[: order.index(who)]
        gate = f"phase={phase} & {eligible(who)}" + "".join(f" & !({eligible(i)})" for i in better)
        for guard, total, used in self.bonuses(who, trials=True, counted=False):
            p = chance(total - (5 if phase == FAR else 0), HARD)
            saved: Update = {"need": "need-1", "phase": TURN, f"b{who}": 1}
            self.check(gate, guard, who, used, [(p, saved), (1 - p, LOST)], may_keep=False)

    def text(self) -> str:
        for who in range(self.n):
            self.turn(who, trials=False)
            self.turn(who, trials=True)
            self.recovery(who, NEAR)
            self.recovery(who, FAR)
            if self.optimal:
                gift: Update = {f"g{who}": 1, "phase": TURN}
                self.add(f"phase={GIVE}", f" & turn!={(who + 1) % self.n}", [(Fraction(1), gift)])
        gates = [f"[{action}] {gate} -> true;" for gate, action in self.gates.items()]
        head = "\n".join(["mdp", "module gates", *gates, "endmodule"]) if self.optimal else "dtmc"
        return program(self.tops, self.starts, self.commands, f"turn=0 & phase={TURN} & need>0", head)


def stalker0(work: Workload) -> Iterator[str]:
    """One model for each DC shift."""
    complexities: dict[int, list[int]] = defaultdict(list)
    for cell in work.cells():
        complexities[cell.get("dc_shift", 0)].append(cell["complexity"])
    for shift, group in complexities.items():
        yield Stalker0(work.party, work.play == "optimal", shift, group).text()


def once(work: Workload) -> Iterator[str]:
    """Skills at which a character is equally good are one counter: how many of them he has left."""
    n, settings, commands = len(work.party), work.settings, []
    start = {"need": settings["successes"], "spare": settings["failures"]}
    for i, skills in enumerate(work.skill_modifiers()):
        for kind, (modifier, count) in enumerate(sorted(Counter(skills).items())):
            name, p = f"left{i}_{kind}", chance(modifier, settings["dc"])
            start[name] = count
            onward: Update = {"turn": (i + 1) % n, name: f"{name}-1"}
            branches = [(p, onward | {"need": "need-1"}), (1 - p, onward | {"spare": "spare-1"})]
            commands.append(command(f"turn={i} & need>0 & spare>0 & {name}>0", branches))
    yield program({"turn": n - 1} | start, [start], commands, "turn=0", "mdp")


def boons(work: Workload) -> Iterator[str]:
    """A character has one guidance `g` and one reroll `r`. When to reroll is planned before the roll.

    The guidance's d4 is kept for the reroll, so a plan names the least d4 with which a miss is rerolled.
    """
    n, settings, commands = len(work.party), work.settings, []
    start = {"need": settings["successes"], "spare": settings["failures"]}
    for i, modifier in enumerate(work.party):
        start |= {f"g{i}": 1, f"r{i}": 1}
        for bonuses in ([0], [1, 2, 3, 4]):
            spent: Update = {"turn": (i + 1) % n} | ({f"g{i}": 0} if bonuses[0] else {})
            for least in (*bonuses, 5):
                branches: list[Branch] = []
                for bonus in bonuses:
                    p, share = chance(modifier + bonus, settings["dc"]), Fraction(1, len(bonuses))
                    again, after = (p, spent | {f"r{i}": 0}) if bonus >= least else (Fraction(0), spent)
                    branches += [
                        (share * p, spent | {"need": "need-1"}),
                        (share * (1 - p) * again, after | {"need": "need-1"}),
                        (share * (1 - p) * (1 - again), after | {"spare": "spare-1"}),
                    ]
                guard = f"turn={i} & need>0 & spare>0 & g{i}>={min(1, bonuses[0])} & r{i}>={int(least < 5)}"
                commands.append(command(guard, branches))
    yield program({"turn": n - 1} | start, [start], commands, "turn=0", "mdp")


MODELS = {model.__name__: model for model in (classic, stalker0, complication, pools, involved, once, boons, table)}
ENGINES = {"stalker0": "HYBRID", "once": "DD", "boons": "HYBRID", "table": "HYBRID"}
"""For optimal play, the fastest of the sparse, the hybrid and the symbolic one."""


def prepare(work: Workload) -> list[str]:
    return list(MODELS[work.challenge](work))


def parse(text: str) -> Any:
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.prism")
        path.write_text(text)
        return stormpy.parse_prism_program(path)


def maximise(text: str, engine: str, number: type, environment: Any) -> Answer:
    """The hybrid engine builds with decision diagrams and solves with a sparse matrix."""
    sylvan = environment.dd().sylvan()
    sylvan.number_of_threads, sylvan.maximal_memory = 1, 128  # MB; clearing the default 4096 takes seconds
    parsed = parse(text)
    prop = stormpy.parse_property("Pmax=? [F need=0]", parsed)
    model = stormpy.build_symbolic_model[number](parsed, [prop], environment=environment)
    result = stormpy.model_checking(
        model, prop, only_initial_states=True, engine=getattr(stormpy.Engine, engine), environment=environment
    )
    result.filter(stormpy.create_filter_initial_states(model))
    return Answer([float(result.get_max())], states=model.nr_states)


def solve(work: Workload, texts: list[str], exact: bool) -> Answer:
    if work.formula and not exact:
        raise Unsupported("Storm's parametric mode is exact: use storm-exact")
    number = stormpy.RationalFunction if work.formula else stormpy.Rational if exact else float
    environment = stormpy.environments.exact() if exact else stormpy.Environment()  # both are topological
    if work.play == "optimal":
        return maximise(texts[0], ENGINES[work.challenge], number, environment)
    table = len(work.cells()) > len(texts)
    query = "P=? [F need=0 & dealt=1]" if table else "P=? [F need=0]"
    if not work.formula:
        query += '; R=? [F "deadlock"]'
    answer, states = Answer(), 0
    for text in texts:
        parsed = parse(text)
        properties = stormpy.parse_properties(query, parsed)
        model = stormpy.build_model[number](parsed, properties)
        states += model.nr_states
        cells = list(model.initial_states)
        if table:
            cells = [entry.column for entry in model.transition_matrix.get_row(cells[0])]
        for prop, column in zip(properties, (answer.win, answer.rounds), strict=False):
            result = stormpy.model_checking(model, prop, only_initial_states=not table, environment=environment)
            values = [result.get_value(cell) for cell in cells]
            column += [evaluate(value, work) if work.formula else float(value) for value in values]
    answer.states = states
    return answer


def evaluate(formula: Any, work: Workload) -> float:
    """The formula's value at the party's own chances, as a check."""
    point = {}
    for variable in formula.gather_variables():
        p = chance(work.party[int(variable.name[1:]) - 1], work.settings["dc"])
        point[variable] = stormpy.RationalFunctionCoefficient(str(p))
    return float(formula.evaluate(point))
