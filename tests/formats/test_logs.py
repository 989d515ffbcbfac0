"""The logs of playout and DJ programs."""

import random
from datetime import date

import pytest

import segue
from segue.radio.filters import matching


def lists(reading):
    grouped = reading.plays.group_by("playlist", maintain_order=True).agg("title")
    return {name: "".join(titles) for name, titles in grouped.rows()}


def log(header, prefix, *times):
    """A row for each time, titled a, b, c and so on."""
    rows = (f"{prefix}{time},Ida,{chr(97 + i)}\n" for i, time in enumerate(times))
    return f"{header},artist,title\n{''.join(rows)}"


@pytest.mark.parametrize(
    ("header", "prefix"),
    [("playlist,date,time", "x,2024-03-13,"), ("playlist,time", "x,"), ("time", "")],
)
@pytest.mark.parametrize(
    ("times", "order"),
    [
        (["10:02", "10:00", "10:01"], "bca"),
        (["9:58 PM", "10:06 PM", "10.02 p.m."], "acb"),
        (["23:54", "00:02", "23:58"], "acb"),
        (["12:54", "12:58", "1:02"], "abc"),
        (["20:08", "20:04", "20:00"], "cba"),
    ],
)
def test_a_playlist_is_put_in_the_order_of_its_clocks(read, header, prefix, times, order):
    assert list(lists(read(log(header, prefix, *times))).values()) == [order]


def test_clocks_that_start_again_without_a_day_leave_the_order_alone(read):
    assert lists(read(log("time", "", "10:00", "10:04", "18:00", "10:02"))) == {"mix": "abcd"}


@pytest.mark.parametrize(
    ("header", "prefix"), [("time", ""), ("playlist,date,time", "mix,2024-03-13,")]
)
def test_lengths_under_the_header_time_are_no_clocks(read, header, prefix):
    reading = read(log(header, prefix, "3:45", "3:10", "4:02", "2:58", "5:00"))
    assert lists(reading) == {"mix": "abcde"}
    assert reading.plays["duration"][0] == 225


def test_shows_under_rows_of_labels_are_playlists(read):
    labels = "Show Name,Playlist Date,On Air,DJ Name,Notes\n"
    header = "Time,Artist,Song\n"
    reading = read(
        f"{labels}Owls,2024-05-01,23:00,Kit,calm\n{header}23:58,Ida,a\n00:03,Bo,b\n"
        f"{labels}Talk,2024-05-02,01:00,Sam,\n"
        f"{labels}Larks,2024-05-02,06:00,Lu,\n{header}06:01,Cy,c\n"
    )
    assert lists(reading) == {"Owls 2024-05-01 23:00": "ab", "Larks 2024-05-02 06:00": "c"}
    assert reading.plays["date", "curator", "show"].row(2) == (date(2024, 5, 2), "Lu", "Larks")
    assert reading.skipped == []


def test_titles_over_repeated_headers_name_playlists_unless_they_head_pages(read):
    text = "{}\nartist,title\nIda,a\nBo,b\n\n{}\nartist,title\nCy,c\n"
    assert lists(read(text.format("Owls", "Larks"))) == {"Owls": "ab", "Larks": "c"}
    assert lists(read(text.format("Log page 1", "Log page 2"))) == {"mix": "abc"}


SET = [
    ("name", "artist", "start time", "deck"),
    ("Friday", "", "{} 23.50.10 CET", ""),
    ("a", "Ida Lund", "23.58.00 CET", "1"),
    ("b", "", "0.02.30 CET", "2"),
]


@pytest.mark.parametrize("day", ["17.5.2024", "03/05/2024"])
@pytest.mark.parametrize("aligned", [False, True])
def test_the_row_that_sums_up_a_dj_set_names_it(read, day, aligned):
    rows = [[cell.format(day) for cell in row] for row in SET]
    lines = ["".join(c.ljust(30) for c in row) if aligned else ",".join(row) for row in rows]
    if aligned:
        lines.insert(1, "-" * 120)
    reading = read("\n".join(lines))
    assert lists(reading) == {"Friday": "ab"}
    assert "deck" not in reading.plays
    assert ("date" in reading.plays) == ("." in day)


def test_headings_totals_and_jingles_are_counted_and_left_out(read):
    reading = read(
        "title,artist,time,type\nHour 1,,,\na,Ida,2024-03-13 10:00,Song\n"
        "Top of the hour,The station,2024-03-13 10:04,Jingle\nb,,2024-03-13 10:05,Song\n"
        "c,Total,2024-03-13 10:09,Song\n---,---,---,---\n3 tracks,Total:,,\n"
    )
    assert lists(reading) == {"mix 1": "abc"}
    assert [(skip.line, skip.rows) for skip in reading.skipped] == [(2, 3), (4, 1)]


def rotation(seconds):
    names = ["Power", "Gold", "Power", "New"] * 6
    rows = (f"{1_700_000_000 + seconds(i)},{name},Ida,{i}\n" for i, name in enumerate(names))
    return "time,playlist,artist,title\n" + "".join(rows)


def test_rotation_categories_do_not_cut_a_log(read):
    text = rotation(lambda i: 210 * i)
    plays = read(text).plays
    assert plays["title"].to_list() == [str(i) for i in range(24)]
    assert plays["playlist"].n_unique() == 1
    assert plays["category"].to_list()[:2] == ["Power", "Gold"]
    assert len(lists(read(text, columns={"playlist": "playlist"}))) == 3


def test_playlists_that_are_heard_side_by_side_stay_apart(read):
    assert lists(read(rotation(lambda i: 70 * i))).keys() == {"Power", "Gold", "New"}


def test_a_log_with_days_alone_is_cut_where_the_show_changes(read):
    text = (
        "show,date,artist,title\nOwls,2024-05-01,Ida,a\nOwls,2024-05-01,Bo,b\nLarks,2024-05-01,Cy,c"
    )
    assert list(lists(read(text)).values()) == ["ab", "c"]


@pytest.mark.parametrize(("column", "files"), [("program", 1), ("program", 2), ("slot", 1)])
def test_a_track_has_the_programme_of_each_of_its_plays(tmp_path, column, files):
    shows = {"Drive": "abc", "Breakfast": "bcd"}
    for i, (show, titles) in enumerate(shows.items()):
        with (tmp_path / f"{i % files}.csv").open("a") as file:
            file.write(f"playlist,{column},artist,title\n")
            file.writelines(f"{i},{show},Ida,{title}\n" for title in titles)
    catalog = segue.read(tmp_path).catalog
    for show, titles in shows.items():
        found = catalog.tracks.filter(matching(catalog, column, [show]))
        assert sorted(found["title"]) == list(titles)


def test_a_word_among_the_clocks_costs_nothing(read):
    assert lists(read(log("playlist,time", "x,", "10:00", "later", "10:08"))) == {"x": "abc"}


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("titled", [False, True])
def test_each_block_is_read_by_its_own_header(read, seed, titled):
    rng = random.Random(seed)
    lines, wanted = [], []
    for block in "xyz":
        order = rng.sample(range(4), 4)
        header = ("Artist", rng.choice(["Title", "Song"]), "Album", "Year")
        tracks = [(f"Ida {block}", f"{block}{n}", "Tide", "1999") for n in range(2)]
        lines += [f"Show {block}"] * titled
        lines += [",".join(row[i] for i in order) for row in (header, *tracks)]
        wanted += [(f"Show {block}" if titled else "mix", *track[:3]) for track in tracks]
    plays = read("\n".join(lines)).plays
    assert plays.select("playlist", "artist", "title", "album").rows() == wanted


def test_a_block_may_lack_a_column(read):
    plays = read("Album,Artist,Title\nTide,Ida,a\nTitle,Artist\nb,Ole\n").plays
    assert plays.select("artist", "title", "album").rows() == [
        ("Ida", "a", "Tide"),
        ("Ole", "b", None),
    ]


@pytest.mark.parametrize("header", ["Time,Song", "Played at,Artist - Title", "time,StreamTitle"])
def test_artist_and_title_in_one_column(read, header):
    rows = '2024-03-01 10:04,Ole - b - Live\n2024-03-01 10:00,"Ida, Ole - a"\n'
    plays = read(f"{header}\n{rows}").plays
    assert plays.select("artist", "title").rows() == [("Ida, Ole", "a"), ("Ole", "b - Live")]


def test_an_item_of_the_type_id_is_no_song(read):
    text = "time,artist,title,type\n2024-03-01 10:00,Ida,a,Music\n2024-03-01 10:04,KXY,Hour,ID\n"
    assert read(text).plays["title"].to_list() == ["a"]
