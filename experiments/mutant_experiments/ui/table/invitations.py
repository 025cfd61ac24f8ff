"""Print a hosted table's links, for the host to hand out."""

import sys

from mutant_env.errors import needs_extra, option, printable
from mutant_experiments.ui.table import network
from mutant_experiments.ui.table.hosted_game import HostedGame
from mutant_experiments.ui.table.links import Links
from mutant_experiments.ui.table.server import Server

with needs_extra("play"):
    import segno


def print_invitations(game: HostedGame, links: Links, server: Server) -> None:
    """Print each person's link, in a terminal with its QR code, and who can reach the table."""
    print("That link is the host's. It deals games and shows the others' links, so keep it.")
    for seat in game.people:
        person = game.first_occupants[seat].name
        url = links.url(server.address, person)
        print(printable(f"\nSeat {seat}, {person}: {url}"))
        if sys.stdout.isatty():
            segno.make_qr(url).terminal(compact=True, border=2)
    print(
        "\nThis is plain HTTP, so use it only on a network that you trust. Whoever has a link, "
        "or can watch the traffic, can see that seat's cards and play them."
    )
    if server.listens_on == network.EVERY_ADDRESS:
        print("The links name none of this machine's own addresses, so it listens on all of them.")
    others = [address for address in network.own_addresses() if address != server.listens_on]
    if others and links.named_address is None:
        print(f"If a link does not open, try {option('address', ' or '.join(others))}.")
    sys.stdout.flush()
