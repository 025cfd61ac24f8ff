"""Wasteland's rules in short. A decision's text gives the numbers of the items and mobs in it."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import BOARD_SIZE, START_SQUARES
from mutant_env.wasteland.mechanics import skills, traps
from mutant_env.wasteland.mechanics.inventory import USE_AP
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.board import SWAMP, WATER
from mutant_env.wasteland.state.decks import KEYS_FOR_A_CHIP, display_name


def describe_rules(rules: Rules) -> dict[str, str]:
    """Return a summary of these rules for a language model, as paragraphs by their titles."""
    printed = rules.printed
    bound_xp, bound_caps = rules.reward(bound=True)
    home = " ".join(f"{x},{y}" for x, y in START_SQUARES)
    paragraphs = {
        "Game": f"Wasteland is a race of {rules.players} heroes across a hidden map. Each starts "
        f"with a pistol and {rules.starting_caps} caps. Heroes come from: "
        f"{', '.join(build.name for build in rules.builds)}. In the news, a hero's name ends in "
        "its seat.",
        "Goal": f"Be the first to bring a water chip within 1 of Vault 13 ({home}), or to reach "
        f"{derived_stats.WINNING_XP} XP. After round {rules.max_rounds}, "
        "a chip ranks first and then XP.",
        "Chips": f"Buy Horrigan's or Wesker's for {rules.chip_price} caps from next to them, steal "
        "it, or kill for it. Take the broken chip from the strongroom, and mend it with hard "
        f"Repair or for {rules.mend_price} caps at Harris. Join the Brotherhood and bring the Holy "
        "Grenade to its bunker. Take Gizmo's quest, kill or convince the Master, and go back, "
        f"which also pays {rules.gizmo_xp} XP. Or collect {KEYS_FOR_A_CHIP} keys from computers.",
        "Map": f"It has {BOARD_SIZE} by {BOARD_SIZE} squares, written x,y. East adds to x and "
        "south to y, and distance is rows plus columns. Stepping next to a hidden tile reveals it."
        + (
            " You may pick any start square that nobody stands on."
            if printed.open_starts
            else " Each start square can be picked once."
        ),
        "Turn": "Spend action points (AP) on moves, and then end. A step costs 1 AP, in water "
        f"{WATER.ap} AP and {WATER.rads} rads, and in swamp {SWAMP.ap} AP and {SWAMP.rads} rads. "
        f"Using an item costs {USE_AP} AP. Your companions act after you.",
        "Checks": "A check passes if a d10 is at most the skill, and a 10 always fails. A hard "
        f"check takes {rules.hard} off. Each skill but those for combat has one try a turn.",
        "Sites": "Stand on one and play site. A cache gives loot. A lock (Lockpick) gives loot and "
        f"{rules.lock_xp} XP, the strongroom (hard Lockpick) {rules.strongroom_xp} XP, and a "
        f"computer (Hacking) {rules.computer_xp} XP and a key or caps. The doctor cures all for "
        f"{rules.doctor_price} caps, and the casino takes bets of {rules.stake}. Factions take "
        f"heroes from level {rules.joining_level}.",
        "Quests": f"Take one at a quest site. It pays {rules.quest_xp} XP and {rules.quest_caps} "
        "caps to the next player who does the deed that it is named after."
        + (
            f" A bound one pays {bound_xp} XP and {bound_caps} caps, to its holder alone."
            if printed.bound_quests
            else ""
        ),
        "Companions": "You may have one from Charisma 5, and two from 8. "
        + (
            "A mob that is no boss joins after two successful talks (Speech)."
            if printed.mobs_join
            else "One joins after two successes at a recruit site (Speech)."
        ),
        "Trade": "Buy and sell at a trader or doctor, for no AP. Barter halves your next price. "
        f"Shops refill every {rules.restock_rounds} rounds. Good towns and the Brotherhood serve "
        "karma above 0, and bad towns and the Enclave karma below 0. Quests and crimes change it.",
        "Mobs": f"Hostile mobs attack once you are within {rules.sight}, unless you sneak "
        f"({skills.SNEAK_AP} AP). One with more Perception than you acts at once"
        + (
            ", even if you began the fight."
            if printed.always_interrupt
            else ", unless you hit first."
        )
        + (
            " It may fight several players."
            if printed.attack_on_sight
            else " It fights one player."
        )
        + " Guards answer crimes"
        + (", and differ in strength." if printed.guard_deck else ", and are all alike."),
        "Fights": "An attack costs 3 to 5 AP, and hits on a check of the weapon's "
        f"skill plus half your Perception. A weapon lasts {rules.weapon_wear} attacks. Armour is "
        "used up before HP. Kills give XP, and levels give skill points. If you die of wounds, "
        "rads or addiction, you lose your items and caps, and start again at Vault 13.",
        "Tricks": f"You may steal from a neighbour, at {rules.rival_penalty} off from a rival, and "
        f"stealing a chip is also hard. A trap ({traps.LAY_AP} AP) deals {rules.trap_damage}, and "
        f"disarming one of the map's gives {rules.trap_xp} XP. Medicine and Repair cost "
        f"{skills.TREATMENT_AP} AP. Rivals do not see your caps, pack or traps.",
    }
    changes = [
        f"{display_name(name)} has {key} {value}"
        for section in (rules.items, rules.mobs, rules.tiles)
        for name, row in section.items()
        for key, value in row.items()
    ]
    if changes:
        paragraphs["Changed cards"] = "; ".join(changes) + "."
    return paragraphs
