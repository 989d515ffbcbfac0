import random

import pytest

SONGS = [
    ("50 Cent", "21 Questions"),
    ("The Cure", "10:15 Saturday Night"),
    ("Ben E. King", "Stand by Me"),
    ("2:54", "Scarlet (Dub)"),
    ("Earth, Wind & Fire", "September [Live]"),
    ("+44", "Sunday 8:00"),
    ("Death By Stereo", "No. 1"),
    ("#1 Dads", "So Soldier"),
]
FRONTS = [
    *(
        "",
        "{n}. ",
        "{n:02}) ",
        "{n:02} ",
        "{n} - ",
        "{n:02}.",
        "#{n} ",
        "({n}) ",
        "{n}\t",
        "A{n}. ",
        "B{n} ",
    ),
    *("[{m:02}] ", "[{m:02}:00] ", "({m}:00) ", "{m}:00 ", "0:{m:02}:00 - ", "21:{m:02} : "),
    *("{n:02}. [{m:02}:00] ", "{m}:00 {n}. ", "{n:02} | {m}:00 | ", "# [0??] ", "- ", "• "),
    *("{m}:00 - {m}:59 ", "{m:02}:00-{m:02}:59 ", "9:{m:02} PM ", "2024-03-14 21:{m:02}:00 "),
]
ENDS = ["", " [TIDE]", " (Tide Records)", " (3:45)", " 3:45", " - 3:45", " [Tide - 001] [03:45]"]
FORMS = [
    "{a} - {t}",
    "**{a}** - {t}",
    "{a} – “{t}”",
    "{a}\u00a0—\u00a0{t}",
    "{t} by {a}",
    '"{t}" by {a}',
]


def names(reading):
    return reading.plays.select("artist", "title").rows()


@pytest.mark.parametrize("front", FRONTS)
def test_what_surrounds_the_names_is_dropped(read, front):
    rng = random.Random(front)
    for form in FORMS:
        songs, line = rng.sample(SONGS, 6), front + form + rng.choice(ENDS)
        lines = [line.format(n=i + 1, m=4 * i, a=a, t=t) for i, (a, t) in enumerate(songs)]
        assert names(read("\n".join(["Friday night", "", *lines]))) == songs, lines


def test_a_set_with_a_title_overlays_and_unknown_tracks(read):
    reading = read(
        "Some DJ - Live at the Pier 2024-03-14\n"
        "[00:00] Can - Spoon [UNITED (EMI)]\n"
        "w/ Neu! - Hallogallo (Edit) [BRAIN]\n"
        "Guest mix:\n"
        "03. ID - ID\n"
        "Faust - Jennifer [Club Mix]\n"
        "[1:02:03] Cluster - Hollywood\n\n"
        "More sets - see my page\n"
    )
    assert reading.plays.select("artist", "title", "label").rows() == [
        ("Can", "Spoon", "UNITED (EMI)"),
        ("Neu!", "Hallogallo (Edit)", "BRAIN"),
        ("Faust", "Jennifer [Club Mix]", None),
        ("Cluster", "Hollywood", None),
    ]
    assert [skip[1:3] for skip in reading.skipped] == [(1, 3), (5, 1)]
    assert "record labels" in reading.notes[0]


def test_a_web_pages_spaces_and_a_terminals_colours_are_dropped(read):
    text = "1.\u00a0Amon\u00a0Düül - Kanaan\n\x1b[32m2. Can - Spoon\x1b[0m"
    assert names(read(text)) == [("Amon Düül", "Kanaan"), ("Can", "Spoon")]


def test_a_lone_bracket_is_part_of_its_title(read):
    songs = [("Can", "Spoon"), ("Burial", "Untitled [Grey]"), ("Oasis", "Story (Morning Glory)")]
    assert names(read("\n".join(map(" - ".join, songs)))) == songs


def test_a_first_track_may_lack_its_time(read):
    text = "Can - Spoon\n4:00 Neu! - Isi\n8:00 Faust - Jennifer\n12:00 Cluster - Caramel"
    assert read(text).plays["artist"].to_list() == ["Can", "Neu!", "Faust", "Cluster"]


def test_a_tracklist_among_prose(read):
    prose = "Thanks for listening\nRecorded at home\nShop - https://example.org\n" * 2
    text = f"{prose}\n0:00 Can - Spoon\n4:00 Neu! - Isi\n8:00 Faust - Jennifer https://a.example\n{prose}"
    assert names(read(text)) == [("Can", "Spoon"), ("Neu!", "Isi"), ("Faust", "Jennifer")]


def test_underlined_headings_part_the_sets_of_a_history(read):
    night = "History 2024/03/{}\n----------\n23:58 : Can - Spoon\n00:03 : Neu! - Isi\n"
    plays = read(night.format(14) + night.format(15) + night.format(15)).plays
    assert plays["playlist"].unique(maintain_order=True).to_list() == [
        "History 2024/03/14",
        "History 2024/03/15",
        "History 2024/03/15 (2)",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Ripped by someone\nArtwork by another\nMixed by a third",
        "01 - Spoon\n02 - Vitamin C\n03 - Soup",
        "2024-03-14 21:00:00 - started\n2024-03-14 21:00:09 - stopped",
        "This text was put here by hand",
    ],
)
def test_other_lines_are_no_tracklist(refusal, text):
    assert "Artist - Title" in refusal(text)
