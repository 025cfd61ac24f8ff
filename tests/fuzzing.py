"""Seeded mutations of data and of files. MUTANT_FUZZ=100 makes a hundred times as many cases."""

import copy
import json
import os
import random

from mutant_env import InputError

SCALE = int(os.environ.get("MUTANT_FUZZ", "1"))
VALUES = [
    *(None, True, False, 0, 1, 2, 3, -1, 16, 17, 256, 10_000, 2**31, 2**63, 10**30, 10**400),
    *(0.5, -0.0, 1e308, float("nan"), float("inf")),
    *("", " ", "x", "self", "none", "2v2", "0..3", "1,2", "HGF", "H---", "over", "patch", "\0"),
    *("²", "٣", "变种", "\ud800", "a\nb", "../..", "<b>", "$\\x$", "x" * 300, "9" * 5000),
    *([], [[]], [0], [0, 1], [None], ["x"], [0] * 100, {}, {"x": 1}, {"self": 1}, {"H": 1}),
]
BYTE_FRAGMENTS = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"'#%&*,-.0:;<>?[\\]{|}~!\x85\xff"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"---\n", b"<<: ", b"- ", b"\\U7fffffff", b"\\ud800", b"1e999"),
    *(b"!!timestamp ", b"!!set ", b"!!map ", b"!!str ", b"!!binary ", b"[" * 1500, b"9" * 5000),
]


def draws(count):
    """Yield a seeded random generator for each of `count` cases."""
    return (random.Random(seed) for seed in range(count * SCALE))


def damaged_data(data, rng):
    """Return a copy with a value or two replaced, removed, renamed or swapped, at any depth."""
    root = [copy.deepcopy(data)]
    for _ in range(rng.choice([1, 1, 2])):
        locations = list(_locations(root))
        parent, key = rng.choice(locations)
        mutation = rng.randrange(8)
        if mutation == 0 and parent is not root:
            del parent[key]
        elif mutation == 1 and isinstance(parent, dict):
            parent[rng.choice([key.upper(), "self", "", f"{key}s"])] = parent.pop(key)
        elif mutation == 2:
            other, other_key = rng.choice(locations)
            parent[key] = copy.deepcopy(other[other_key])
        elif mutation < 5 and type(parent[key]) is int:
            parent[key] += rng.choice([-1, 1, 2])
        else:
            parent[key] = copy.deepcopy(rng.choice(VALUES))
    return root[0]


def damaged_bytes(content, rng):
    """Return the bytes with a few cuts, repeats, insertions or replacements."""
    for _ in range(rng.choice([1, 1, 3])):
        # Headers are short, and hold most of what a reader trusts.
        offset = rng.randint(0, min(len(content), rng.choice([150, len(content)])))
        head, tail = content[:offset], content[offset:]
        content = rng.choice(
            [
                head,
                head + tail[rng.randint(1, 20) :],
                head + tail[:40] + tail,
                head + rng.randbytes(1) + tail[1:],
                head + rng.choice(BYTE_FRAGMENTS) + tail,
                head + rng.choice(BYTE_FRAGMENTS) + tail[1:],
            ]
        )
    return content


def damaged_file(content, rng, parse=json.loads):
    """Damage a file's bytes or, half the time, its parsed data, which gets past the parser."""
    if rng.random() < 0.5:
        return damaged_bytes(content, rng)
    return json.dumps(damaged_data(parse(content), rng)).encode()


def is_refused(read, case):
    """Tell whether `read(case)` raises an InputError with a message. Other errors fail the test."""
    try:
        read(case)
    except InputError as error:
        return bool(error.args[0][0])
    except Exception as error:
        error.add_note(f"The case: {case!a:.3000}")
        raise
    return False


def _locations(container):
    for key, value in (
        container.items() if isinstance(container, dict) else enumerate(container[:8])
    ):
        yield container, key
        if isinstance(value, dict | list):
            yield from _locations(value)
