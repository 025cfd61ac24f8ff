"""Seats as people count them."""

_WORDS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


def ordinal(seat: int) -> str:
    """Seat 0 is the first. No table has more than 16."""
    return _WORDS[seat] if seat < len(_WORDS) else f"{seat + 1}th"
