"""Wasteland's rules in brief, for a person at the table."""

from mutant_env.wasteland.derived_stats import WINNING_XP
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.board import SWAMP, WATER
from mutant_env.wasteland.state.decks import KEYS_FOR_A_CHIP


def rules_card(rules: Rules) -> dict[str, str]:
    """Return a short paragraph on each topic by its heading, with the numbers of these rules."""
    helpers = "Talk to a mob" if rules.printed.mobs_join else "Persuade a town's recruit"
    return {
        "Goal": f"Be the first to bring a water chip home to Vault 13, or to reach {WINNING_XP} "
        f"XP. After round {rules.max_rounds}, a chip ranks first, and then XP.",
        "Turn": "You have action points (AP) to spend on any moves, and then you end your turn. "
        f"A square costs 1 AP. Water costs {WATER.ap} and gives {WATER.rads} rads (radiation), "
        f"and swamp costs {SWAMP.ap} and gives {SWAMP.rads}. Step up to a dark tile to "
        "reveal it.",
        "Start": "Open the caches near home, for better gear. Then explore: fights, locks, "
        "computers and quests give XP, and each level raises your skills.",
        "Chips": f"Wesker and Horrigan each hold one: buy it for {rules.chip_price} caps, steal it "
        f"or kill him. Or find {KEYS_FOR_A_CHIP} keys in computers, mend the strongroom's broken "
        "chip, do Gizmo's quest, or take the Holy Grenade to the bunker. Rivals can steal yours.",
        "Map": "A letter on a square is a site: stand on it to use it. A mob is a fighter that no "
        "player runs, and a ? is a token: a mob whose card is not drawn yet. In colour, hostile "
        "mobs are red, water is blue and swamp is dark green.",
        "Dice": "A skill or an attack succeeds if a ten-sided die shows at most your odds. Each "
        "move states its chance. A skill has one try a turn.",
        "Fights": f"A hostile mob that comes within {rules.sight} squares attacks you, and chases "
        "you. Armour is used up before health (HP). "
        f"A weapon wears out after {rules.weapon_wear} attacks, until it is repaired.",
        "Karma": "Quests and deeds change it. The sites of a good town need karma above 0, and "
        "those of a bad town below 0. A crime costs 1, and turns the guards against you. Any "
        "kill on a tile with guards is one.",
        "Help": f"{helpers} with success twice, and it is your companion, if your Charisma "
        "allows one. It moves and attacks after your hero.",
        "Death": "At 0 HP, or past your limit of rads or addiction, you lose your items and caps, "
        "and drop any chip. You are back at Vault 13 in your next turn, with your XP.",
    }
