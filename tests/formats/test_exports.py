from datetime import UTC, date, datetime

import pytest

from segue.core.errors import InputError
from segue.formats.read import read_document
from tests.formats.samples import HISTORIES, MBID, PLAYLISTS, SONGS, TEXTS, deezer


def names(frame):
    return frame.select("artist", "title").rows()


def at(hour, minute=0, second=0):
    return datetime(2020, 9, 13, hour, minute, second, tzinfo=UTC)


@pytest.mark.parametrize("format", PLAYLISTS)
def test_playlists_are_recognised_by_content(read, format):
    reading = read(TEXTS[format])
    assert reading.format == format.split(",")[0]
    assert names(reading.plays) == SONGS
    assert reading.plays["playlist"].n_unique() == 1


@pytest.mark.parametrize("format", HISTORIES)
def test_histories_are_recognised_by_content(read, format):
    reading = read(TEXTS[format])
    assert reading.format == format.split(",")[0]
    assert names(reading.events) == SONGS
    assert reading.events.select("kind", "subject").unique().rows() == [("played", "track")]
    assert reading.events["time"].dt.date().to_list() == [date(2020, 9, 13)] * 2
    assert "192.0.2.1" not in reading.events.write_csv()


@pytest.mark.parametrize(("encoding", "end"), [("utf-16", "\r"), ("utf-8-sig", "\r\n")])
def test_encodings_and_line_ends_change_nothing(read, encoding, end):
    for format, text in TEXTS.items():
        clean, saved = read(text), read(text.replace("\n", end).encode(encoding))
        assert saved.plays.equals(clean.plays) and saved.events.equals(clean.events), format


def test_a_copy_from_a_chat_reads_the_same(read):
    for format in ("JSPF", "XSPF", "M3U", "artist and title lines"):
        assert names(read(f"```text\n{TEXTS[format]}\n```\n").plays) == SONGS
    assert names(read("// my mix\n" + TEXTS["JSPF"]).plays) == SONGS


def test_spotify_plays_start_before_their_stamp_and_private_ones_stay_out(read):
    def play(**fields):
        return HISTORIES["Spotify extended history"][0] | fields

    reading = read(
        [
            play(),
            play(reason_end="fwdbtn"),
            play(ms_played=5_000),
            play(ms_played=5_000, reason_end="trackdone"),
            play(offline=True, offline_timestamp=at(9).timestamp() * 1000),
            play(incognito_mode=True),
            play(master_metadata_track_name=None, episode_name="Talk"),
        ]
    )
    assert reading.events.select("kind", "time", "seconds").rows() == [
        ("played", at(12, 30), 60),
        ("skipped", at(12, 30), 60),
        ("skipped", at(12, 30, 55), 5),
        ("played", at(12, 30, 55), 5),
        ("played", at(9), 60),
    ]
    assert list(map(str, reading.skipped)) == [
        "skipped 1: a podcast or audiobook (first at entry 7)",
        "skipped 1: private listening (first at entry 6)",
    ]


def test_spotify_library_gives_likes_and_bans(read):
    track = {"artist": "Blur", "album": "13", "track": "Tender"}
    library = {
        "tracks": [track],
        "albums": [{"artist": "Can", "album": "Tago Mago"}],
        "bannedTracks": [track | {"track": "Bugman"}],
        "bannedArtists": [{"name": "Oasis"}],
    }
    assert read(library).events.select("kind", "subject", "artist", "title").rows() == [
        ("liked", "track", "Blur", "Tender"),
        ("liked", "album", "Can", None),
        ("banned", "track", "Blur", "Bugman"),
        ("banned", "artist", "Oasis", None),
    ]


def test_a_listeners_favourites_are_no_shared_playlist(read):
    reading = read(TEXTS["TuneMyMusic"] + "Spoon,Can,Favorite Songs,Favorite\n", history=True)
    assert names(reading.plays) == SONGS
    assert names(reading.events) == [("Can", "Spoon")]


def test_playlists_of_one_name_stay_apart(read):
    document = {"playlists": PLAYLISTS["Spotify playlists"]["playlists"] * 2}
    assert read(document).plays["playlist"].to_list() == ["Mix", "Mix", "Mix (2)", "Mix (2)"]


@pytest.mark.parametrize("stamps", [(0, 100, 300), (100, 300, 600)])
def test_rockbox_stamps_either_end_of_a_play_in_local_time(read, refusal, stamps):
    noon = int(at(12).timestamp())
    rows = zip((100, 200, 300), stamps, strict=True)
    log = "".join(f'A\t\t"T"\t1\t{length}\tL\t{noon + stamp}\t\n' for length, stamp in rows)
    assert "--timezone" in refusal(log)
    events = read(log, timezone="Europe/Paris").events
    assert events["time"].to_list() == [at(10), at(10, 1, 40), at(10, 5)]
    assert events["title"][0] == '"T"'


def test_apple_pauses_do_not_split_a_play(read):
    header = TEXTS["Apple Play Activity"].split("\n")[0]
    rows = [
        "Can,Mushroom,NATURAL_END_OF_TRACK,2020-09-13T12:05:00Z,200000",
        "Can,Mushroom,PLAYBACK_MANUALLY_PAUSED,2020-09-13T12:00:00Z,10000",
        "Can,Mushroom,TRACK_SKIPPED_FORWARDS,2020-09-13T12:09:00Z,40000",
    ]
    events = read("\n".join([header, *rows])).events
    assert events.select("kind", "time", "seconds").rows() == [
        ("played", at(12), 210),
        ("skipped", at(12, 9), 40),
    ]


def test_a_track_that_is_playing_is_no_scrobble_and_no_header(read):
    reading = read("Can,Tago Mago,Oh Yeah,\n" + TEXTS["Last.fm CSV"])
    assert names(reading.events) == SONGS
    assert [skip[:3] for skip in reading.skipped] == [("still playing", 1, 1)]


def test_a_header_overrules_the_order_of_last_fm_columns(read):
    reading = read("title,album,artist,time\nJóga,Homogenic,Björk,13 Sep 2020 12:30\n")
    assert names(reading.plays) == SONGS[:1]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Artist URI(s),Artist Name(s)", r'x,"Tyler\, The Creator, Kali Uchis"'),
        ("Artist Name(s)", '"Tyler, The Creator,Kali Uchis"'),
        ("Artist Name(s)", '"Tyler, The Creator;Kali Uchis"'),
    ],
)
def test_exportify_lists_artists_in_three_ways(read, header, cells):
    plays = read(f"Track URI,Track Name,{header}\nspotify:track:1,See You Again,{cells}\n").plays
    assert plays["artists"][0] == "Tyler, The Creator; Kali Uchis"
    assert plays["external_id"][0] == "spotify:track:1"


def test_joined_exports_keep_their_playlists(read):
    text = (
        "Playlist,Track URI,Track Name,Artist Name(s)\nA,spotify:track:1,t,a\nB,spotify:track:1,t,a"
    )
    assert read(text).plays["playlist"].to_list() == ["A", "B"]


def test_named_columns_leave_the_other_files_of_an_import_alone(read):
    for format in ("Exportify", "JSPF", "table"):
        assert names(read(TEXTS[format], columns={"artist": "Performer"}).plays) == SONGS


def test_codes_are_kept_only_if_they_are_valid(read):
    rows = ["a,1,ussm1-080-5339," + MBID.upper(), "a,2,648401032666,none"]
    plays = read("\n".join(["artist,title,isrc,mbid", *rows])).plays
    assert plays.select("isrc", "mbid").rows() == [("USSM10805339", MBID), (None, None)]


def test_m3u_keeps_paths_and_leaves_out_streams(read):
    reading = read(
        "#PLAYLIST:Late\n"
        '#EXTINF:-1 tvg-name="a, b",Radio - Live\nhttp://example.org:8000/live.mp3\n'
        "#EXTINF:9,Earth, Wind & Fire - Sun - Live\nfile://localhost/C:/My%20Music/sun.mp3\n"
        "..\\Bjo\u0308rk\\100%25.flac\n"
    )
    assert reading.plays.select("playlist", "artist", "title", "location").rows() == [
        ("Late", "Earth, Wind & Fire", "Sun - Live", "C:/My Music/sun.mp3"),
        ("Late", None, None, "..\\Bjo\u0308rk\\100%25.flac"),
    ]
    assert [skip[:3] for skip in reading.skipped] == [("a radio stream", 2, 1)]


def test_a_lone_dash_among_bare_titles_is_part_of_its_title(read):
    labels = [*(f"Theme {i}" for i in range(12)), "Area - Stage"]
    plays = read("".join(f"#EXTINF:9,{label}\nx.mp3\n" for label in labels)).plays
    assert plays["title"].to_list() == labels


def test_pls_entries_follow_their_numbers(read):
    plays = read("[Playlist]\nfile10=c.mp3\nFILE2=b.mp3\nFile1=a.mp3\n").plays
    assert plays["location"].to_list() == ["a.mp3", "b.mp3", "c.mp3"]


def test_art_of_the_mix_labels_its_playlists(read):
    about = read(TEXTS["Art of the Mix"]).plays.select("playlist", "playlist_genre", "date")
    assert about.row(0) == ("7", "Indie", date(2001, 6, 13))


def test_parsed_replies_use_the_same_mappings():
    page = {"data": deezer(time_add=1_600_000_000), "next": "https://example.org/?access_token=x"}
    liked = read_document(page, "deezer").events
    assert liked.select("kind", "external_id").rows() == [("liked", f"deezer:{i}") for i in (1, 2)]
    assert names(read_document(page, "deezer", "Deezer tracks").plays) == SONGS
    assert read_document({"data": []}, "deezer", "Deezer history").events.is_empty()
    with pytest.raises(InputError, match="Quota"):
        read_document({"error": {"message": "Quota limit exceeded"}}, "deezer")


PAIRS = [("Can", "Spoon - Live"), ("50 Cent", "21 Questions")]


@pytest.mark.parametrize("numbers", [("", ""), ("07 ", "12 "), ("1 - ", "2 - "), ("1. ", "2. ")])
@pytest.mark.parametrize("line", ["{}\n", "#EXTINF:9,{}\na.mp3\n"])
def test_the_numbers_of_a_list_are_no_artists(read, numbers, line):
    labels = (number + " - ".join(pair) for number, pair in zip(numbers, PAIRS, strict=True))
    assert names(read("".join(map(line.format, labels))).plays) == PAIRS


def test_artists_that_start_with_numbers_stay_whole(read):
    text = "50 Cent - Wanksta\n21 Savage - X\n070 Shake - Honey"
    assert read(text).plays["artist"].to_list() == ["50 Cent", "21 Savage", "070 Shake"]


@pytest.mark.parametrize("label", ["{0} - {1}", "{1} - {0}"])
def test_paths_show_that_apple_puts_the_title_first(read, label):
    entry = f"#EXTINF:9,{label}\r/Users/me/Music/{{0}}/Album/03 {{1}}.m4a\r"
    assert names(read("".join(entry.format(*pair) for pair in PAIRS)).plays) == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        "Can;Ege;Spoon;13.09.2020 12:30",
        "Can,Ege,Spoon,9/13/2020 12:30 PM",
        "uts;utc_time;artist;album;track\n1,6E+09;13 Sep 2020, 12:30;Can;Ege;Spoon",
        'Artist;Album;AlbumId;Track;Date#ada\n"Can";"Ege";"";"Spoon";"1600000200000"',
        "session_id,artist,title,played_at\n7,Can,Spoon,2020-09-13T12:30Z",
    ],
)
def test_a_history_from_a_spreadsheet_or_another_tool_stays_private(read, text):
    reading = read(text, history=True)
    assert reading.events.select("artist", "title", "time").rows() == [("Can", "Spoon", at(12, 30))]
    assert reading.plays.is_empty()


def test_a_translated_table_is_not_taken_for_last_fm(refusal):
    assert "--column" in refusal("Flytjandi;Lag;Plata;Dagur\nCan;Spoon;Ege;13.09.2020 12:30")


def test_a_history_with_an_unknown_time_column_is_not_shared(read, refusal):
    text = "artist,title,When\nCan,Spoon,2020-09-13 12:30"
    assert "--column 'time=when'" in refusal(text, history=True)
    assert read(text, history=True, columns={"time": "when"}).events.height == 1
    assert read(text.replace("When", "Added"), history=True).plays.height == 1


def test_skips_in_a_listeners_own_table_stay_skips(read):
    text = "artist,title,ts,skipped\nCan,Spoon,1600000000,TRUE\nCan,Mushroom,1600000009,"
    assert read(text, history=True).events["kind"].to_list() == ["skipped", "played"]


def test_liked_songs_are_a_listeners_private_likes(read):
    text = "Track URI,Track Name,Artist Name(s)\nspotify:track:a,Spoon,Can"
    reading = read(text, "Liked_Songs.csv", history=True)
    assert reading.events["kind"].to_list() == ["liked"] and reading.plays.is_empty()
    assert read(text, "Liked_Songs.csv").plays.height == 1


def test_a_track_column_beside_a_name_column_is_ambiguous(refusal):
    assert "could both be the title" in refusal("Track,Artist,Name\n1,Can,Spoon")


@pytest.mark.parametrize(
    "header", ["Titre du morceau\tArtiste", "Titel\tInterpret", "トラックタイトル\tアーティスト"]
)
def test_rekordbox_text_in_other_languages(read, header):
    assert names(read(f"#\t{header}\n1\tSpoon\tCan".encode("utf-16")).plays) == [("Can", "Spoon")]


@pytest.mark.parametrize("wording", ["Tittade på {}", "{} izlendi", "Vous avez regardé\u00a0{}"])
def test_youtube_in_any_language(read, wording):
    titles = [f"Song{number}" for number in range(30)]
    play = {"header": "YouTube Music", "subtitles": [{"name": "Can - Topic"}], "time": "2020-09-13"}
    reading = read([play | {"title": wording.format(title)} for title in titles])
    assert reading.events["title"].to_list() == titles
