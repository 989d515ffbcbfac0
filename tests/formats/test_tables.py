import csv
import gzip
import io
from datetime import UTC, datetime

import polars as pl
import pytest

from segue.core.errors import InputError
from segue.formats.options import ReadOptions

ROWS = [
    ["playlist", "position", "artist", "title", "duration", "mood"],
    ["Café", "2", "Björk", "Jóga", "305.5", "calm"],
    ["Road", "1", "Earth, Wind & Fire", 'Sun; "Live"', "215", "NA"],
    ["Café", "1", "Sigur Rós", "007", "", ""],
]
PLAYS = [
    ("Café", "Sigur Rós", "007", None, None),
    ("Café", "Björk", "Jóga", 305.5, "calm"),
    ("Road", "Earth, Wind & Fire", 'Sun; "Live"', 215.0, "NA"),
]


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def frame():
    text = pl.DataFrame(ROWS[1:], ROWS[0], orient="row").with_columns(pl.all().replace("", None))
    return text.cast({"position": pl.Int8, "duration": pl.Float32, "playlist": pl.Categorical})


def parquet():
    file = io.BytesIO()
    frame().write_parquet(file)
    return file.getvalue()


WAYS_TO_SAVE = {
    "clean": saved,
    "tabs": lambda: saved(delimiter="\t"),
    "semicolons, decimal commas": lambda: saved(delimiter=";").replace("305.5", "305,500"),
    "all quoted, spaced": lambda: saved(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "title rows": lambda: saved([["My playlist", "", ""], ["artist: all"], [], *ROWS]),
    "blank rows": lambda: saved([ROWS[0], [], ROWS[1], [""] * 6, *ROWS[2:], [" "]]),
    "repeated header": lambda: saved([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "letter case": lambda: saved([[f" {cell.upper()}" for cell in ROWS[0]], *ROWS[1:]]),
    "other names": lambda: saved(
        [["PID", "Pos", "Artist Name", "Song", "Length", "Mood"], *ROWS[1:]]
    ),
    "trailing separators": lambda: saved([[*row, ""] for row in ROWS]),
    "clock lengths": lambda: saved().replace("215", "3:35"),
    "decomposed": lambda: saved().replace("ó", "o\u0301"),
    "UTF-16": lambda: saved().encode("utf-16"),
    "gzip": lambda: gzip.compress(saved().encode()),
    "Parquet": parquet,
    "JSON Lines": lambda: gzip.compress(frame().write_ndjson().encode()),
    "JSON": lambda: {"plays": frame().to_dicts()},
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_a_table_reads_the_same_however_it_was_saved(read, way):
    reading = read(WAYS_TO_SAVE[way]())
    assert reading.plays.columns == ["playlist", "artist", "title", "duration", "mood"]
    assert reading.plays.rows() == PLAYS
    assert reading.skipped == []
    guessed = ["line 2 was read as artist 'Björk', title 'Jóga'"]
    assert reading.notes == (guessed if way == "other names" else [])


def test_valid_utf8_is_never_taken_for_windows_1252(read):
    assert read("artist,title\nHighlife∞,Duckface").plays["artist"][0] == "Highlife∞"


def test_columns_can_be_named(read, refusal):
    text = "Show,Who,Work,Title\n1,Can,Mushroom,Dr\n"
    assert "--column artist=NAME" in refusal(text)
    plays = read(text, columns={"playlist": "show", "artist": "Who", "title": "Work"}).plays
    assert plays.rows() == [("1", "Can", "Mushroom")]
    assert "no column 'Singer'" in refusal(text, columns={"artist": "Singer", "title": "Work"})


def test_a_users_columns_are_never_taken_for_the_readers_own(read):
    plays = read("playlist,track_id,kind,skip,line,^.*$\n1,007,film,yes,x,y\n").plays
    assert plays.to_dicts() == [
        {
            "playlist": "1",
            "track_id": "007",
            "kind": "film",
            "skip": "yes",
            "line": "x",
            "^.*$": "y",
        }
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("playlist,artist,title\n", "no usable music"),
        ("playlist,artist\n1,Can\n", "no title column"),
        ("a,b\n1,2\n", "--column"),
        ("artist,Title,title\nCan,a,b\n", "'Title' and 'title' could both be the title"),
        ("position,artist,title\nfirst,Can,a\n", "line 2: cannot read 'first' as a position"),
        ("time,artist,title\n01/02/2024 10:00,Can,a\n", "--date-format"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(refusal, text, cause):
    assert cause in refusal(text)


def test_bad_rows_are_counted_with_their_lines(read):
    reading = read(
        'playlist,artist,title\n1,Can,"Two\nlines"\n\n1,Can,12" Mix\n1,Can,\n'
        '1,Earth, Wind & Fire,Sun\n,Can,Spoon\n1,Bowie,"Heroes" (Live)\n'
    )
    assert reading.plays["title"].to_list() == ["Two\nlines", '12" Mix', '"Heroes" (Live)']
    assert sorted((skip.line, skip.reason[:11]) for skip in reading.skipped) == [
        (6, "no title"),
        (7, "more cells "),
        (8, "no playlist"),
    ]


def test_clock_times_take_the_given_zone_and_pattern(read):
    text = "date,time,artist,title\n03/04/2021,12:00,a,b\n28/03/2021,02:30,a,c\n"
    reading = read(text, history=True, timezone="Europe/Paris", date_format="%d/%m/%Y %H:%M")
    assert reading.events["time"].dt.strftime("%m-%d %H:%M").to_list() == [
        "04-03 10:00",
        "03-28 01:30",
    ]
    assert "read as UTC" in read(text, history=True).notes[0]


def test_a_table_with_no_playlist_column_is_one_playlist_and_says_so(read):
    reading = read("track_id,mood\n1,calm\n2,loud\n")
    assert reading.plays.rows() == [("mix", "1", "calm"), ("mix", "2", "loud")]
    assert "read as one playlist" in reading.notes[0]


def test_a_play_log_is_cut_at_long_silences(read):
    log = [("x", 0, 3_000), ("x", 3_100, 100), ("y", 3_150, 100), ("x", 6_000, 100)]
    rows = [[who, 1_600_000_000 + at, length, "a", str(at)] for who, at, length in log]
    text = saved([["station", "timestamp", "duration", "artist", "title"], *reversed(rows)])
    assert read(text).plays.select("playlist", "title").rows() == [
        ("mix 1", "0"),
        ("mix 1", "3100"),
        ("mix 2", "6000"),
        ("mix 3", "3150"),
    ]
    assert read(text, gap_minutes=60).plays["playlist"].n_unique() == 2


@pytest.mark.parametrize("bad", [{"encoding": "hex"}, {"timezone": "../x"}, {"gap_minutes": 0}])
def test_bad_options_are_refused(bad):
    with pytest.raises(InputError):
        ReadOptions(**bad)


def test_a_log_with_no_lengths_is_cut_only_at_silences(read):
    rows = [[1_600_000_000 + at, "a", str(at)] for at in (0, 200, 400, 9_000, 9_200)]
    plays = read(saved([["timestamp", "artist", "title"], *rows])).plays
    assert plays["playlist"].to_list() == ["mix 1"] * 3 + ["mix 2"] * 2


def test_what_a_spreadsheet_makes_of_days_clocks_and_thousands(read):
    text = "date;time;artist;title;year;duration\n45364;0,75;a;b;24473;1.200\n45364;0,76;a;c;;61,5"
    events = read(text, history=True).events
    assert events["time"][0] == datetime(2024, 3, 13, 18, tzinfo=UTC)
    assert events["year", "duration"].rows() == [(1967, 1200), (None, 61.5)]


def test_a_total_under_an_export_is_no_track(read):
    reading = read("title,artist,isrc,isFound\nTotal,Ida,,1\nTotal,,,1\n")
    assert reading.plays["artist", "title"].rows() == [("Ida", "Total")]
