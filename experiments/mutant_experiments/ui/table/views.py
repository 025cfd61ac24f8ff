"""What each visitor's page is sent. All that a page learns of a game in play comes from here."""

from typing import Any

from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.links import Links, Visitor
from mutant_experiments.ui.table.narrators import table_facts


class Views:
    """Builds the state of a page, from public facts and the view of at most one seat.

    Args:
        host: The table.
        links: Its links, if it is hosted. Without them, its people share one screen.
    """

    def __init__(self, host: TableHost, links: Links | None) -> None:
        self._host, self._links = host, links

    def seat_of(self, visitor: Visitor) -> int | None:
        """Return the seat that a visitor plays: their link's, or on one screen the one to act."""
        game = self._host.current
        if self._links is None:
            return game.seat
        seats = (seat for seat in game.people if game.first_occupants[seat].name == visitor.person)
        return next(seats, None)

    def needs_cover(self) -> bool:
        """Return whether several people share one screen, in a game that is not over."""
        game = self._host.current
        return self._links is None and len(game.people) > 1 and not game.over

    def version(self) -> str:
        """Return a text that changes whenever any page should."""
        game = self._host.current
        presence = "".join(f"{seat['connected']:d}{seat['own']:d}" for seat in self._seats())
        return f"{game.id}.{game.moves}.{len(game.handovers)}.{bool(game.failure):d}{presence}"

    def page_state(self, visitor: Visitor, seat: int | None, since: int) -> dict[str, Any]:
        """Return the state of a page that shows this seat's view, or for None no seat's.

        Args:
            visitor: Whose page it is.
            seat: The seat. The caller has checked that the visitor may see it.
            since: How many moves the page has shown already.
        """
        host, game = self._host, self._host.current
        people = [number for number, each in enumerate(game.occupants) if each.is_person]
        state = {
            "game": game.id,
            "version": self.version(),
            "page": game.narrator.page,
            "moves": game.moves,
            "over": game.over,
            "seat": seat,
            "adviser": game.adviser,
            "adviser_caveat": game.adviser_caveat,
            "table": table_facts(game.narrator, game.rules, game.names, people),
            "failure": game.failure and f"{game.failure}; the host's terminal says how",
            "to_act": game.person_to_act,
            "shared": self.needs_cover(),
            "host": self._host_facts() if visitor.is_host else None,
        }
        if visitor.is_host:
            state["opponents"] = host.opponents(game.rules)
        if seat is None:
            return state | {"prompt": self._status(), "choices": [], "scenes": []}
        state |= game.state(since, seat) | {"missed": game.last_move_number(seat)}
        if not (game.over or state["choices"]):
            stand_in = game.occupants[seat]
            note = "" if stand_in.is_person else f"{stand_in.name} plays your seat. "
            state["prompt"] = f"{note}{self._status()}"
        return state

    def _seats(self) -> list[dict[str, Any]]:
        """Return, for the host, who has each seat, and the person who began in it."""
        game, links = self._host.current, self._links
        seats = []
        for first, current in zip(game.first_occupants, game.occupants, strict=True):
            person = first.name if first.is_person else None
            is_hosts = links is not None and person is not None and person == links.host_person
            connected = person is not None and self._is_connected(person)
            seats.append(
                {"name": current.name, "person": person, "own": is_hosts, "connected": connected}
            )
        return seats

    def _host_facts(self) -> dict[str, Any]:
        host, switches = self._host, ["host"] if self._links else []
        return {
            "links": self._links is not None,
            "people": host.people,
            "seats": self._seats(),
            "resume": host.folder and host.resume_command(switches),
            "save_error": host.save_error,
        }

    def _is_connected(self, person: str) -> bool:
        return self._links is None or self._links.is_connected(person)

    def _status(self) -> str:
        """Say whose move it is, in words that anyone may read."""
        game = self._host.current
        if (seat := game.to_act) is None:
            return "The game is over." if game.over else "The game cannot go on."
        name = game.names[seat]
        if game.person_to_act is None:
            return f"Waiting for {name} in seat {seat}."
        if self.needs_cover():
            return f"Pass the device to {name}, in seat {seat}."
        absent = "" if self._is_connected(name) else ", who is not connected"
        return f"Waiting for {name} in seat {seat}{absent}."
