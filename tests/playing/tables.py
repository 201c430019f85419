"""A table that does as it likes, and a judge of each chance that it is shown."""

from contextlib import suppress
from random import Random

from markov_skill.errors import InputError
from markov_skill.limits import Effort
from markov_skill.playing.lookahead import Lookahead
from markov_skill.rules import then
from markov_skill.rules.walker import Position

OFF_THE_LIST = ("performance", "sailing lore", "history")


def random_line(game, rng):
    """Made of the words of the game's own buttons, with rulings at random."""
    menu = rng.choice(game.turns)
    deed = rng.choice(menu.deeds) if menu.deeds else None
    if deed and deed.chance is None:
        return f"{menu.words} {deed.words}"
    if rng.random() < 0.15:
        return f"{menu.words} {rng.choice(['success', 'failure'])}"
    skill = deed.words if deed and rng.random() < 0.8 else f"{rng.choice(OFF_THE_LIST)} +{rng.randint(0, 4)} dc 12"
    words = [skill, *(offer for offer in menu.offers if rng.random() < 0.3)]
    words += [each for each in ("+2", "-5", "advantage", "disadvantage") if rng.random() < 0.15]
    words += ["dc 11"] if "dc 12" not in skill and rng.random() < 0.15 else []
    words += [rng.choice(["", f"die {rng.randint(1, 20)}", f"die {rng.randint(1, 6)}", f"total {rng.randint(5, 24)}"])]
    rng.shuffle(words)
    return " ".join([menu.words, *words])


def random_move(game, rng):
    luck, names = rng.random(), [character.name for character in game.context.party]
    if game.turns and luck < 0.55:
        return random_line(game, rng)
    if game.turns and luck < 0.62:
        return rng.choice(game.turns).words
    if luck < 0.75 and rng.random() < 0.4:
        spends = [spend.name for spend in game._session.system.spends] or ["reroll"]
        given = f"give {rng.choice(names)} {rng.choice(spends)}"
        return rng.choice(["clear", "skip", "note The bell rings.", "undo", given, given, "+1", "total 12", "dc 9"])
    return "roll" if game.prompt.kind == "roll" else rng.choice(game.prompt.answers).move


def random_game(challenge, seed, most_moves=25):
    """Each game on the way. Moves that are refused are passed over."""
    rng, game = Random(seed), challenge.play(seed=seed)
    for _ in range(most_moves):
        if game.ending:
            return
        with suppress(InputError):
            game = game.move(random_move(game, rng))
            yield game


def afresh(game):
    """The chance by a solve that has seen nothing of this game, from where it stands."""
    moment, setup = game._moment, game._session.setup
    lookahead = Lookahead(setup, game.context.play, Effort())
    own = {id(game._session.system): lookahead.system}
    own |= {id(old): new for old, new in zip(game._session.system.rules, lookahead.system.rules, strict=True)}

    def translated(part):
        return getattr(own[id(part.__self__)], part.__name__) if hasattr(part, "__self__") else part

    step = then(translated(moment.position.step.step), *map(translated, moment.position.step.arguments))
    node = lookahead.node(Position(step, moment.position.values), moment.trail)
    lookahead.weigh([node])
    return node.win
