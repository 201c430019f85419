"""Dice: their kinds, their chances, and what rules can ask about a roll."""
