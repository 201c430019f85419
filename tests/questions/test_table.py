from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import markov_skill as ms
from markov_skill.language import Text

STALKER0 = ms.challenge("stalker0")


def one_by_one(game, table):
    cells = [
        [{table.rows.name: row, table.columns.name: column} for column in table.columns.values]
        for row in table.rows.values
    ]
    solved = [[game.with_settings(cell).solve() for cell in row] for row in cells]
    return [[{**odds.endings, **odds.expected}[table.of] for odds in row] for row in solved]


@pytest.mark.parametrize(
    ("name", "rows", "columns", "show"),
    [
        ("classic", "dc=10..30 by 4", "complexity", "win"),
        ("classic", "party_size=1..3", "party_bonus=-1,1", "Rounds"),
        ("stalker0", "complexity=1,2", "level=1,8", "surges-spent"),
        ("complication", "size=Minor, major", "dc_shift=0,2", "loss"),
        ("fallcrest", "days=1,2", "successes=4,8", "relieved"),
        ("involved", "dc=15,30", "escalate", "checks"),
        ("involved", "dc=15,30", "escalate", "never"),
    ],
)
def test_each_cell_is_what_solve_gives(name, rows, columns, show):
    game = ms.challenge(name)
    table = game.table(rows, columns, show=show)
    assert table.cells == one_by_one(game, table)


@pytest.mark.parametrize(
    ("name", "play", "rows", "columns"),
    [
        ("pools", "typical", "dc_shift=-20..20 by 2", "obstacle=1,2,40"),
        ("stalker0", "optimal", "dc_shift=-20..20 by 5", "successes=1,3"),
    ],
)
def test_a_rounded_table_reads_like_the_exact_one(name, play, rows, columns):
    game = ms.challenge(name, party=[9, 4]).with_play(play)
    rounded, exact = (each.table(rows, columns) for each in (game.rounded(), game))
    assert any(cell.exact is None for row in rounded.cells for cell in row)
    assert all(cell.exact is not None for row in exact.cells for cell in row)
    assert "100%" in exact.to_text()
    for places in (None, 3):
        assert rounded.styled(places).to_text() == exact.styled(places).to_text()


def test_exact_overrides_rounded():
    game = ms.challenge("stalker0", exact=True).rounded()
    (easier,), (harder,) = game.table(dc_shift=[0, 1], play="optimal").cells
    assert easier.exact > harder.exact


def test_the_sides_are_by_default_the_systems_own_dials():
    table = STALKER0.table()
    assert (table.rows.name, table.columns) == ("dc_shift", ("complexity", (1, 2, 3, 4, 5)))
    assert table.cells[table.rows.values.index(0)][1] == Fraction(12941705478947, 16000000000000)


def test_keywords_are_rows_then_columns_and_one_side_is_enough():
    game = ms.challenge("classic")
    table = game.table(failures=range(1, 4), dc=[10, 20])
    assert (table.rows, table.columns) == (("failures", (1, 2, 3)), ("dc", (10, 20)))
    assert game.table(dc="20").cells == [[Fraction(2977, 40000)]]
    with pytest.raises(ms.InputError, match="two sides"):
        game.table(dc=[1], failures=[1], successes=[1])


def test_a_table_of_targets_holds_what_dc_for_gives():
    table = STALKER0.table(level=[1, 11], complexity=[1, 2], show="75%")
    for level, cells, line in zip([1, 11], table.cells, table.to_csv().splitlines()[1:], strict=True):
        best = [STALKER0.with_settings(level=level, complexity=size).dc_for("75%").best for size in (1, 2)]
        assert cells == [choice.setting for choice in best]
        assert line == f"{level},{best[0].dcs['medium']},{best[1].dcs['medium']}"


def test_a_target_out_of_reach_is_an_empty_cell():
    table = ms.challenge("classic", party=[9]).table(dc=[10, 40], show="50%", vary="successes=1..3")
    assert table.cells == [[3], [None]]
    assert "out of reach" in table.to_text()


def test_the_cell_limit_refuses_at_once_and_can_be_raised():
    with pytest.raises(ms.LimitError, match="25,000,000 cells"):
        ms.challenge("classic").table(successes="1..5000", failures="1..5000")
    with pytest.raises(ms.LimitError, match="limit of 3"):
        ms.challenge("classic", limits={"cells": 3}).table(dc="1..4")
    assert len(ms.challenge("classic", limits={"cells": 4}).table(dc="1..4").cells) == 4


@pytest.mark.parametrize("plot", ["heat-map", "curves"])
def test_pictures(plot):
    table = ms.challenge("classic").table(dc=[15, 20], successes=[4, 6]).styled(plot=plot)
    words = " ".join(ElementTree.fromstring(table.to_svg()).itertext())
    assert ("7.4%" in words) == (plot == "heat-map")
    assert table.to_png().startswith(b"\x89PNG")


def test_a_name_stays_text_in_a_picture():
    table = ms.challenge("classic").table(skills=["<b>$x^{\x1b&"])
    assert "<b>$x^{ &" in ElementTree.fromstring(table.to_svg()).itertext()


def test_progress_counts_the_cells_and_may_cancel():
    heard = []
    ms.challenge("classic", progress=lambda *report: heard.append(report)).table(dc="10..14", successes="4..5")
    assert heard[-1][1:] == (10, 10)

    def cancel(*report):
        raise TimeoutError

    with ThreadPoolExecutor(1) as threads, pytest.raises(TimeoutError):
        ms.challenge("classic", progress=cancel).table(dc="10..14", executor=threads)


@pytest.mark.slow
def test_on_a_real_dask_cluster():
    from distributed import Client, LocalCluster, get_task_stream

    game = ms.challenge("classic", rules=["criticals"])
    cluster = LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client, get_task_stream(client) as stream:
        table = game.table(dc=[11, 12, 13], complexity=[1, 2], executor=client.get_executor())
    assert len(stream.data) == 2  # the first DC is solved here
    assert table.cells == one_by_one(game, table)


CLIMB = Text('format = 1\nextends = "classic"\nparty = [5]\n[[action]]\nname = "Climb"\ndc = 15\n', "climb.toml")


def test_a_side_is_labelled_with_the_dc_that_is_rolled():
    table = ms.challenge(CLIMB).table(dc_shift=[-5, 0], successes=[4, 6])
    assert "-5 (Climb DC 10)" in str(table)
    assert (table.to_page()["rows"]["title"], table.to_page()["rows"]["labels"]) == ("Climb DC", ["10", "15"])
    assert ">Climb DC<" in table.to_svg()
    assert table.context.notices == ()


def test_a_side_without_effect_is_said_to_change_nothing_and_is_no_dc():
    table = ms.challenge(CLIMB).table(successes=[4, 6], dc=[10, 11])
    assert [notice.partition(" here")[0] for notice in table.context.notices] == ["dc changes nothing"]
    assert table.to_page()["columns"]["title"] == "dc"


def test_a_side_that_moves_the_dc_for_a_target_is_not_idle():
    table = ms.challenge("stalker0").table(level=[1, 2], show="75%")
    assert table.cells[0] == table.cells[1] and table.context.notices == ()
    assert "dc changes nothing" in str(ms.challenge(CLIMB).table(successes=[4, 6], show="10%", vary="dc"))


@pytest.mark.parametrize("plot", ["heat-map", "curves"])
def test_the_dcs_for_a_target_in_a_scene_can_be_drawn(plot):
    table = ms.challenge("5e").table(party_bonus=[0, 1], party_size=[2], show="75%").styled(plot=plot)
    dcs = table.found[0][0].dcs.values()
    assert (f">{min(dcs)} to {max(dcs)}<" if plot == "heat-map" else ">The dc_shift for 75% to win<") in table.to_svg()


def test_a_side_that_moves_only_other_endings_is_not_said_to_change_nothing():
    (notice,) = ms.challenge("obsidian").table(partial=[1, 2]).context.notices
    assert notice == "Each setting of partial tried gives the same win chance. It does change partial and loss."


def test_intervals_that_only_overlap_are_not_said_to_change_nothing():
    game = ms.challenge("classic", party=[9], successes=1, dc=11, limits={"digits": 1})
    (notice,) = game.table(failures=[30, 31]).context.notices
    assert (
        notice == "Each setting of failures tried gives the same win chance in the digits shown. It does change loss."
    )
