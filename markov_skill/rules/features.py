"""The features of D&D 5e and Pathfinder 2e that bear on checks, by the names that their books give them."""

from markov_skill.rules.text import name_key


def _by_key(names: str) -> dict[str, str]:
    return {name_key(name): name.strip() for name in names.split(",")}


WITH_A_COLUMN = _by_key(
    "Assurance, Bardic Inspiration, Dark One's Own Luck, Guidance, Halfling Luck, Hero Points, Inspiration, Lucky, "
    "Reliable Talent, Silver Tongue, Tactical Mind, Tides of Chaos"
)
"""Some shipped game counts each of these."""
OTHERS_5E = _by_key(
    "Actor, Ambush, Artificer's Lore, Bend Luck, Bolstering Magic, Boon of Fate, Borrowed Knowledge, Bountiful Luck, "
    "Built for Success, Chronal Shift, Commanding Presence, Cosmic Omen, Drunkard's Luck, Dungeon Delver, "
    "Ear for Deceit, Emboldening Bond, Enhance Ability, Fey Gift, Flash of Genius, Fortune from the Many, Glibness, "
    "Indomitable Might, Knowledge from a Past Life, Knowledge of the Ages, Magical Guidance, Musician, "
    "Natural Explorer, Pact of the Talisman, Pass without Trace, Peerless Skill, Portent, Primal Knowledge, "
    "Psi-Bolstered Knack, Rage, Restore Balance, Saving Face, Silvery Barbs, Skill Empowerment, Starry Form, "
    "Steady Eye, Stroke of Luck, Tactical Assessment, Trance of Order, Unfailing Inspiration"
)
OTHERS_PATHFINDER = _by_key(
    "Ageless Patience, Ancestral Longevity, Automatic Knowledge, Bardic Lore, Clue In, Cooperative Nature, "
    "Courtly Graces, Dubious Knowledge, Experienced Professional, Guidance, Guiding Luck, Halfling Luck, "
    "Helpful Halfling, Heroism, Hobnobber, Impeccable Crafting, Inspire Competence, Intimidating Prowess, "
    "Keen Recollection, Loremaster's Etude, Natural Medicine, Oddity Identification, One for All, Pursue a Lead, "
    "Risky Surgery, Shameless Request, Sneak Savant, Specialty Crafting, Steady Balance, "
    "Terrain Expertise, Trap Finder, Unmistakable Lore, Uplifting Overture, Virtuosic Performer"
)
