import pytest

from markov_skill.systems.editions import DIFFICULTIES, EDITIONS, minion_xp, monster_xp, printed_dc

LEVELS = range(1, 31)


@pytest.mark.parametrize(
    ("edition", "level", "row"),
    [
        ("dmg", 3, (10, 15, 20)),
        ("dmg", 10, (17, 21, 25)),
        ("dmg", 30, (25, 29, 33)),
        ("errata", 1, (5, 10, 15)),
        ("errata", 9, (8, 14, 19)),
        ("compendium", 9, (12, 17, 25)),
        ("compendium", 16, (16, 22, 31)),
    ],
)
def test_rows_of_the_books(edition, level, row):
    assert tuple(printed_dc(edition, level, difficulty) for difficulty in DIFFICULTIES) == row


@pytest.mark.parametrize("edition", EDITIONS)
def test_dcs_rise_with_level_and_difficulty(edition):
    columns = [[printed_dc(edition, level, difficulty) for level in LEVELS] for difficulty in DIFFICULTIES]
    assert all(column == sorted(column) for column in columns)
    assert all(easy < moderate < hard for easy, moderate, hard in zip(*columns, strict=True))


def test_monsters_and_minions():
    assert [monster_xp(level) for level in (1, 4, 22, 30)] == [100, 175, 4150, 19000]
    assert [minion_xp(level) for level in (1, 2, 3, 4, 6)] == [25, 31, 38, 44, 63]
