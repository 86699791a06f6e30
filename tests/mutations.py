"""Seeded damage to text and to JSON values: the slips of people and of their programs."""

import json
import re

ODD_VALUES = [
    *(
        None,
        True,
        False,
        "",
        " ",
        "x",
        "0",
        "-1",
        "\0",
        "\ud800",
        "é" * 300,
        "%",
        "a.b",
        "..",
        "not",
        "{",
        "1,2",
    ),
    *(0, 1, -1, 2, 0.5, -0.0, 1e-320, 2**31, 2**53 + 1, 2**63, -(2**64), 10**400, 1e308),
    *(float("nan"), float("inf"), [], {}, [[]], [None], [1, "a"], {"": {}}, {"in": []}, {"gt": None}),
]
ODD_TOKENS = [
    *"\0\n\r\t\"'\\,;=.-+{}[]#%\ufeff\u2028٣",
    *("", "\r\n", "0", "1", "2", "-1", "0.0", "1e-320", "1e308", "1e999", "9" * 10, "9" * 20, "9" * 5000),
    *("nan", "inf", "null", "true", '""', "[]", "{}", "\\u0000", "\\ud800", "[" * 2000, "file", "id"),
]


def mutated_text(text, rng):
    for _ in range(rng.choice([1, 1, 2, 3])):
        tokens = re.findall(r"[\w.]+|.", text, re.DOTALL) or [""]
        numbers = [place for place, token in enumerate(tokens) if token[:1].isdigit()]
        place = rng.choice(numbers) if numbers and rng.random() < 0.4 else rng.randrange(len(tokens))
        odd, token = rng.choice(ODD_TOKENS), tokens[place]
        tokens[place] = rng.choice([odd, odd, odd + token, token * 2, token.upper(), rng.choice(tokens)])
        text = "".join(tokens[: place if rng.random() < 0.05 else None])
    return text


def mutated_value(value, rng):
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.1:
        return rng.choice([*ODD_VALUES, [value], {"not": value}])
    pairs = list(value.items() if isinstance(value, dict) else enumerate(value))
    name, part = pairs[place := rng.randrange(len(pairs))]
    changed = [(name, mutated_value(part, rng))]
    pairs[place : place + 1] = rng.choice([*[changed] * 4, [], [(str(rng.choice(ODD_VALUES)), part)]])
    return dict(pairs) if isinstance(value, dict) else [part for _, part in pairs]


def mutated_json(value, rng):
    return (
        json.dumps(mutated_value(value, rng)) if rng.random() < 0.6 else mutated_text(json.dumps(value), rng)
    )
