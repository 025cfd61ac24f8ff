"""The secret links of a hosted table: one for the host, and one for each person."""

import secrets
import time
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field

from mutant_env.atomic_files import write_file
from mutant_env.parsing.model import Integer, Model
from mutant_experiments.ui.table.storage import read_model

_FILE = "links.json"
_KEY_BYTES = 16
# An open page asks for changes about twice in this time.
_CONNECTED_SECONDS = 12
_Key = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{22}$")]


class _LinksFile(Model):
    format_version: Literal[1]
    named_address: str | None
    port: Integer
    host_key: _Key
    host_person: str | None
    keys: dict[str, _Key]


class Visitor(NamedTuple):
    """Whoever sends a request.

    Attributes:
        is_host: Whether they may deal a new game, hand a seat over and see the links.
        person: The person whom they play as. It is None for a host who only watches, and at a
            table without links.
    """

    is_host: bool
    person: str | None


class Links:
    """The keys of a hosted table, and who is connected.

    Attributes:
        named_address: The address that the user named for the links, if any.
        port: The server's port, or 0 until it has one.
        host_person: The person whom the host plays as, if any.
    """

    def __init__(self, named_address: str | None = None) -> None:
        self.named_address = named_address
        self.port = 0
        self._host_key = secrets.token_urlsafe(_KEY_BYTES)
        self.host_person: str | None = None
        self._keys: dict[str, str] = {}
        self._last_seen: dict[str | None, float] = {}
        self._folder: Path | None = None

    @classmethod
    def restore(cls, folder: Path, named_address: str | None) -> Self:
        """Read the links of a table's folder, or make new ones if it was not hosted before."""
        links = cls(named_address)
        if (folder / _FILE).exists():
            file = read_model(_LinksFile, folder / _FILE)
            links.named_address, links.port = named_address or file.named_address, file.port
            links._host_key, links.host_person = file.host_key, file.host_person
            links._keys = dict(file.keys)
        return links

    def save_to(self, folder: Path) -> None:
        """Keep the links in a private file of a run's folder, from now on."""
        self._folder = folder
        self._save()

    def url(self, address: str, person: str | None) -> str:
        """Return a person's link, whose key is made when first needed, or for None the host's."""
        if person is not None and person not in self._keys:
            # A new dict, since another thread may be going through the old one.
            self._keys = self._keys | {person: secrets.token_urlsafe(_KEY_BYTES)}
            self._save()
        return f"{address}/?key={self._host_key if person is None else self._keys[person]}"

    def seat_host(self, person: str | None) -> None:
        """Let the host's link play as this person, or with None as nobody."""
        self.host_person = person
        self._save()

    def admit(self, key: str) -> Visitor | None:
        """Return the visitor with this key, who then counts as connected, or else None.

        A person who arrives takes their seat back from a host who has played for them.
        """
        visitors = {self._host_key: Visitor(True, self.host_person)}
        visitors |= {known: Visitor(False, person) for person, known in self._keys.items()}
        for known, visitor in visitors.items():
            if secrets.compare_digest(known.encode(), key.encode()):
                self._last_seen[visitor.person] = time.monotonic()
                if visitor == Visitor(False, self.host_person):
                    self.seat_host(None)
                return visitor
        return None

    def is_connected(self, person: str) -> bool:
        """Return whether a page of this person's has sent a request lately."""
        last_seen = self._last_seen.get(person)
        return last_seen is not None and time.monotonic() - last_seen < _CONNECTED_SECONDS

    def _save(self) -> None:
        if self._folder is None:
            return
        file = _LinksFile(
            format_version=1,
            named_address=self.named_address,
            port=self.port,
            host_key=self._host_key,
            host_person=self.host_person,
            keys=self._keys,
        )
        write_file(self._folder / _FILE, file.model_dump_json(indent=2) + "\n", private=True)
