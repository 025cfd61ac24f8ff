"""Seeded damage to data and to files. MUTANT_FUZZ=100 makes a hundred times as many cases."""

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
SCRAPS = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"'#%&*,-.0:;<>?[\\]{|}~!\x85\xff"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"---\n", b"<<: ", b"- ", b"\\U7fffffff", b"\\ud800", b"1e999"),
    *(b"!!timestamp ", b"!!set ", b"!!map ", b"!!str ", b"!!binary ", b"[" * 1500, b"9" * 5000),
]


def draws(count):
    return (random.Random(seed) for seed in range(count * SCALE))


def damaged_data(data, draw):
    """A copy with a value or two replaced, removed, renamed or swapped, at any depth."""
    root = [copy.deepcopy(data)]
    for _ in range(draw.choice([1, 1, 2])):
        places = list(_places(root))
        parent, key = draw.choice(places)
        how = draw.randrange(8)
        if how == 0 and parent is not root:
            del parent[key]
        elif how == 1 and isinstance(parent, dict):
            parent[draw.choice([key.upper(), "self", "", f"{key}s"])] = parent.pop(key)
        elif how == 2:
            other, its_key = draw.choice(places)
            parent[key] = copy.deepcopy(other[its_key])
        elif how < 5 and type(parent[key]) is int:
            parent[key] += draw.choice([-1, 1, 2])
        else:
            parent[key] = copy.deepcopy(draw.choice(VALUES))
    return root[0]


def damaged_bytes(content, draw):
    for _ in range(draw.choice([1, 1, 3])):
        # Headers are short, and hold most of what a reader trusts.
        at = draw.randint(0, min(len(content), draw.choice([150, len(content)])))
        head, tail = content[:at], content[at:]
        content = draw.choice(
            [
                head,
                head + tail[draw.randint(1, 20) :],
                head + tail[:40] + tail,
                head + draw.randbytes(1) + tail[1:],
                head + draw.choice(SCRAPS) + tail,
                head + draw.choice(SCRAPS) + tail[1:],
            ]
        )
    return content


def damaged_file(content, draw, parse=json.loads):
    """Half are well-formed with wrong content, which gets past the parser."""
    if draw.random() < 0.5:
        return damaged_bytes(content, draw)
    return json.dumps(damaged_data(parse(content), draw)).encode()


def is_refused(read, case):
    """Any exception but an InputError with a message escapes, and fails the test."""
    try:
        read(case)
    except InputError as error:
        return bool(error.args[0][0])
    except Exception as error:
        error.add_note(f"The case: {case!a:.3000}")
        raise
    return False


def _places(nest):
    for key, value in nest.items() if isinstance(nest, dict) else enumerate(nest[:8]):
        yield nest, key
        if isinstance(value, dict | list):
            yield from _places(value)
