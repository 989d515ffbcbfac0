"""Damaged and hostile files end in rows or in one line, and never in anything else."""

import gzip
import random
import re

import pytest

from segue.formats.options import ReadOptions
from segue.formats.read import read_upload
from segue.formats.reading import Failure
from tests.formats.samples import TEXTS

JUNK = [
    *("", "null", "[]", "{}", "[[1]]", '{"a": 1}', "true", "-1", "1e999", "9" * 30, "NaN", "٣"),
    *('"', '""', '"\\ud800"', "\0", "\r", "\n", "\t", ",", ";", "<", "&", "<a/>", "%", " - ", "*"),
]


def mutated(text, rng):
    """With a few of its words, strings or marks replaced, dropped or repeated."""
    tokens = re.findall(r'"[^"\n]*"|<[^>]*>|\w+|.', text, re.DOTALL)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(tokens))
        tokens[at] = rng.choice([rng.choice(JUNK), rng.choice(tokens), tokens[at] * 2])
    data = "".join(tokens).encode()
    return data[: rng.randrange(len(data) + 1)] if rng.random() < 0.05 else data


def outcomes(data):
    return list(read_upload("file", data, ReadOptions(timezone="UTC")))


@pytest.mark.parametrize("format", TEXTS)
def test_mutations(format):
    rng = random.Random(format)
    for _ in range(12):
        (outcome,) = outcomes(mutated(TEXTS[format], rng))
        if isinstance(outcome, Failure):
            assert outcome.message.isprintable()
        else:
            assert outcome.plays.height + outcome.events.height + outcome.tracks.height > 0


_ENTITIES = '<!DOCTYPE x [<!ENTITY a "aaaa">]>'
CASES = {
    "deep JSON": ('{"a":' * 100_000, "nested too deeply"),
    "long number": ('[{"artist": ' + "9" * 5_000 + "}]", "digits"),
    "entities": (_ENTITIES + "<playlist>&a;</playlist>", "entities"),
    "entities in a plist": (_ENTITIES + "<plist>&a;</plist>", "entity"),
    "deep folders": (
        "<DJ_PLAYLISTS><PLAYLISTS>"
        + "<NODE>" * 5_000
        + "</NODE>" * 5_000
        + "</PLAYLISTS></DJ_PLAYLISTS>",
        "nested",
    ),
    "wide table": ("artist,title" + ",x" * 3_000 + "\na,b\n", "columns"),
    "absent cells": ("artist,title" + "," * 1_500 + "\n" * 50_000, "lack most"),
    "binary": (bytes(range(256)) * 9, "not text"),
    "web page": ("<!DOCTYPE html><p>Sign in", "web page"),
    "cut gzip": (gzip.compress(b"artist,title\n" * 99)[:30], "cut short"),
    "cut zip": (b"PK\3\4" + bytes(40), "cut short"),
    "cut Parquet": (b"PAR1" + bytes(40), "cut short"),
}


@pytest.mark.parametrize("case", CASES)
def test_each_kind_of_damage_is_named(refusal, case):
    content, cause = CASES[case]
    assert cause in refusal(content)


def test_long_runs_and_shared_names_cost_no_more_than_their_size(read):
    name = "#PLAYLIST:" + "x" * 1_000_000
    plays = read(f"{name}\n#EXTINF:{' ' * 400_000}x\n" + "a.mp3\n" * 20_000).plays
    assert (plays.height, len(plays["playlist"][0])) == (20_000, 1_000)
    plays = read({"playlist": {"title": name, "track": [{"title": "a"}] * 20_000}}).plays
    assert (plays.height, len(plays["playlist"][0])) == (20_000, 1_000)


def test_a_damaged_line_costs_only_itself(read):
    first, second = TEXTS["ListenBrainz listens"].split("\n")
    reading = read("\n".join([first, "", second[:20], second.replace("Blur", "\\ud800")]))
    assert reading.events["artist"].to_list() == ["Björk", "?"]
    assert list(map(str, reading.skipped)) == [
        "skipped 1: a line that is not JSON (first at line 3)"
    ]
