"""What a 4e monster is worth, by which skill challenges are priced."""

# fmt: off
XP = (100, 125, 150, 175, 200, 250, 300, 350, 400, 500, 600, 700, 800, 1000, 1200,
      1400, 1600, 2000, 2400, 2800, 3200, 4150, 5100, 6050, 7000, 9000, 11000, 13000, 15000, 19000)
# fmt: on


def monster_xp(level: int) -> int:
    return XP[level - 1]


def minion_xp(level: int) -> int:
    """A quarter of a monster, to the nearest point."""
    return (monster_xp(level) + 2) // 4
