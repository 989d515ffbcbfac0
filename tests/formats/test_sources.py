import gzip
import io
import json
import os
import zipfile

import numpy as np
import pytest

from segue.core.errors import InputError
from segue.formats.options import ReadOptions
from segue.formats.read import read_sources
from segue.formats.readers import million_playlists
from segue.formats.reading import MUSIC_FOLDER, Failure
from segue.formats.sources import archives
from segue.importing.read import read_corpus
from tests.audio_files import flac
from tests.formats.samples import MBID, TEXTS


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def test_one_bad_file_does_not_stop_the_others(tmp_path):
    inner = {"in/b.txt": TEXTS["PLS"], "user.json": '{"id": 1}', "__MACOSX/._b.txt": "x"}
    files = {"a.json": TEXTS["JSPF"][:-5], "b.zip": zipped(inner), "c/d.m3u": TEXTS["M3U"]}
    write(tmp_path, files | {"cover.jpg": "x", "notes.txt": "Ripped with care", ".hidden": "x"})
    (tmp_path / "c" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    damaged, member, nested, others, missing = read_sources([tmp_path, tmp_path / "gone"])
    assert "cut short" in damaged.message
    assert (member.source, member.format) == (f"{tmp_path}/b.zip/in/b.txt", "PLS")
    assert nested.plays["playlist"][0] == "d"
    assert sum(skip.rows for skip in others.skipped) == 3
    assert missing == Failure(str(tmp_path / "gone"), "No such file or directory")


@pytest.mark.parametrize(
    ("name", "content", "fails"),
    [
        ("a.csv", bytes(range(256)), True),
        ("a.csv", "playlist,artist\n1,Can\n", True),
        ("a.json", "{not json", True),
        ("a.xspf", "<other/>", True),
        ("a.csv", "Title,Views\nA film,3\n", False),
        ("a.json", '{"searches": ["x"]}', False),
        ("a.bin", bytes(range(256)), False),
    ],
)
def test_a_damaged_file_in_a_folder_fails_and_a_foreign_one_does_not(
    tmp_path, name, content, fails
):
    write(tmp_path, {name: content, "good.m3u": TEXTS["M3U"]})
    assert any(isinstance(reading, Failure) for reading in read_sources(tmp_path)) == fails


def test_a_folder_with_no_music_is_a_failure(tmp_path):
    write(tmp_path, {"cover.jpg": "x"})
    (failure,) = read_sources(tmp_path)
    assert "no usable music" in failure.message and "cover.jpg" in failure.message


def test_an_address_is_fetched_and_its_secrets_are_not_kept(monkeypatch):
    address = "https://me:secret@example.org/My%20Mix.m3u?token=secret"
    served = {address: TEXTS["M3U"].encode()}
    monkeypatch.setattr("segue.core.http.download", lambda asked, limit: served[asked])
    (reading,) = read_sources(address)
    assert reading.source.startswith("https://example.org/My%20Mix.m3u#")
    assert reading.plays["playlist"][0] == "My Mix"
    for content in (b"", zipped({}), zipped({"a.json": "[]", "b.json": "[]"})):
        served[address] = content
        (failure,) = read_sources(address)
        assert "secret" not in str(failure)


def test_archives_past_the_limits_are_refused(refusal, monkeypatch):
    monkeypatch.setattr(archives, "FREE_BYTES", 1 << 20)
    monkeypatch.setattr(archives, "MAX_MEMBERS", 3)
    assert "unpacks to over" in refusal(gzip.compress(bytes(8 << 20)))
    assert "unpacks to over" in refusal(zipped({"a.csv": bytes(8 << 20)}))
    assert "over 3 files" in refusal(zipped(dict.fromkeys("abcd", "")))
    assert "unusual method" in refusal(zipped({"a.csv": "x"}, zipfile.ZIP_BZIP2))
    assert "save the sheet as CSV" in refusal(zipped({"[Content_Types].xml": ""}))
    nested = TEXTS["M3U"].encode()
    for _ in range(archives.MAX_NESTING + 1):
        nested = gzip.compress(nested)
    assert "nested" in refusal(nested)


def test_a_rescan_opens_only_the_changed_files(tmp_path):
    tags = ["ARTIST=A feat. B", "ARTISTS=A", "ARTISTS=B", "TITLE=Jo\u0301ga", "TRACKNUMBER=3/9"]
    files = {"a.flac": flac(*tags, f"MUSICBRAINZ_TRACKID={MBID}"), "x/No Tags.FLAC": flac()}
    write(tmp_path, files | {"broken.mp3": "x"})
    (first,) = read_sources(tmp_path)
    assert first.format == MUSIC_FOLDER
    assert first.tracks.select(
        "artist", "artists", "title", "track_number", "mbid", "duration"
    ).rows() == [
        ("A feat. B", "A; B", "Jóga", 3, MBID, 200),
        (None, None, "No Tags", None, None, 200),
    ]
    assert "broken.mp3" in first.skipped[0].reason

    known = {
        path: tuple(rest) for path, *rest in first.tracks["location", "size", "modified"].rows()
    }
    write(tmp_path, {"a.flac": flac("TITLE=New")})
    (second,) = read_sources(tmp_path, ReadOptions(known_files=known))
    assert second.tracks["title"].to_list() == ["New"]
    assert second.unchanged == [str(tmp_path / "x" / "No Tags.FLAC")]


def test_an_mp3_keeps_its_recording_id_in_a_file_identifier(tmp_path):
    frames = {b"TIT2": b"\0Tender", b"UFID": b"http://musicbrainz.org\0" + MBID.encode()}
    tag = b"".join(key + len(body).to_bytes(4) + b"\0\0" + body for key, body in frames.items())
    write(tmp_path, {"a.mp3": b"ID3\3\0\0" + len(tag).to_bytes(4) + tag + bytes(200)})
    (reading,) = read_sources(tmp_path / "a.mp3")
    assert reading.tracks["title", "mbid"].row(0) == ("Tender", MBID)


def test_a_corpus_joins_files_and_counts_a_copy_once(tmp_path):
    # The last path leads into the music folder, and so names a file that is known to be gone.
    paths = f"{tmp_path}/song.flac\n/elsewhere/Other.mp3\ndeleted/Gone.mp3\n"
    files = {"a.csv": TEXTS["table"], "b.csv": TEXTS["table"], "c.json": TEXTS["Spotify history"]}
    write(tmp_path, files | {"d.m3u": paths, "song.flac": flac("ARTIST=Blur", "TITLE=Song 2")})
    corpus = read_corpus(tmp_path)
    titles = [corpus.tracks["title"][corpus.playlist(p)].to_list() for p in range(len(corpus))]
    assert titles == [["Jóga", "Song 2"]] * 2 + [["Song 2", "Other"]]
    assert len(corpus.listed) == 3
    with pytest.raises(InputError, match=r"gone\.csv"):
        read_corpus([tmp_path / "a.csv", tmp_path / "gone.csv"])


YES = {
    "song_hash.txt": "0 \tSame (w\\/ B)\tA\n1 \tSame (w\\/ B)\tA\n2 \tTalk\t-\n",
    "train.txt": "70 71 72\n2 1 1\n0 1 \n\n2 0 ",
    "test.txt": "70 71 72\n0 1 0\n1 ",
    "tags.txt": "0 1 2\n0\n#\n",
    "tag_hash.txt": "0, rock\n1, favorites\n2, grunge\n",
}


def test_the_yes_folder(tmp_path):
    write(tmp_path, YES)
    corpus = read_corpus(tmp_path)
    assert corpus.tracks.select("track_id", "artist", "title", "genre").rows() == [
        ("yes:70", "A", "Same (w/ B)", "grunge"),
        ("yes:71", "A", "Same (w/ B)", "rock"),
        ("yes:72", None, "Talk", None),
    ]
    assert [corpus.playlist(p).tolist() for p in range(len(corpus))] == [[0, 1], [2, 0], [1]]
    assert len(read_corpus(tmp_path / "test.txt")) == 1
    (reading,) = read_sources(tmp_path)
    assert reading.plays["track_id"].to_list() == [f"yes:7{i}" for i in (0, 1, 2, 0, 1)]
    write(tmp_path, {"test.txt": "70 71 72\n0 1 0\n3 "})
    with pytest.raises(InputError, match="lacks"):
        read_corpus(tmp_path)


@pytest.mark.parametrize("folder", ["", "dataset/yes_small/"])
def test_the_yes_folder_zipped(tmp_path, folder):
    write(tmp_path, {"yes.zip": zipped({folder + name: text for name, text in YES.items()})})
    corpus = read_corpus(tmp_path / "yes.zip")
    assert corpus.tracks["genre"].to_list() == ["grunge", "rock", None]
    assert [corpus.playlist(p).tolist() for p in range(len(corpus))] == [[0, 1], [2, 0], [1]]


def test_saved_songs_in_an_accounts_export_are_not_shared(tmp_path):
    saved = "Song URL,Song Title,Artist Names\nx,Spoon,Can\n"
    write(tmp_path, {"takeout.zip": zipped({"a.csv": saved, "b.m3u": TEXTS["M3U"]})})
    songs, playlist = read_sources(tmp_path / "takeout.zip", ReadOptions(history=True))
    assert songs.plays.is_empty() and songs.skipped[0].rows == 1 and playlist.plays.height


def test_untagged_files_go_by_their_names(tmp_path):
    stems = ["01 - Roads", "02 - Can - Spoon", "50 Cent - P.I.M.P", "Track 3 - Live"]
    write(tmp_path, {f"{stem}.flac": flac() for stem in stems})
    (reading,) = read_sources(tmp_path)
    assert reading.tracks.select("artist", "title").rows() == [
        (None, "01 - Roads"),
        ("Can", "Spoon"),
        ("50 Cent", "P.I.M.P"),
        (None, "Track 3 - Live"),
    ]


def random_slice(rng, first):
    awkward = ['say "track_uri": "x"', "back\\", "{[", "}]", "é\n", "track_uri", "pos"]

    def play(position):
        track = int(rng.integers(60))
        fields = [
            ("pos", int(position)),
            ("track_uri", "spotify:track:" + "x" * (track % 9) + str(track)),
            ("track_name", f"{awkward[track % 7]} {track}"),
            ("artist_name", awkward[track % 6]),
            ("duration_ms", 1_000 + track),
        ]
        return dict(fields[i] for i in rng.permutation(5))

    playlists = [
        {"name": awkward[pid % 7], "tracks": list(map(play, rng.permutation(pid % 13))), "pid": pid}
        for pid in range(first, first + 20)
    ]
    return {"info": {"slice": "x"}, "playlists": playlists}


def in_full(corpus):
    tracks = corpus.tracks.select("track_id", "artist", "title", "duration")[corpus.plays]
    return (
        corpus.playlists["playlist", "playlist_name"].rows(),
        corpus.offsets.tolist(),
        tracks.rows(),
    )


def test_the_scan_of_slices_agrees_with_the_general_reader(tmp_path):
    rng = np.random.default_rng(1)
    paths = [tmp_path / f"mpd.slice.{i}.json" for i in range(10)]
    for i, path in enumerate(paths):
        path.write_text(json.dumps(random_slice(rng, 20 * i), indent=[None, 4, "\t"][i % 3]))
    assert million_playlists.read_slices(paths)[1] == []
    assert in_full(read_corpus(tmp_path)) == in_full(read_corpus(paths))


def test_slices_that_the_scan_cannot_follow_go_to_the_general_reader(tmp_path):
    good = TEXTS["Million Playlist slice"]
    slices = [good, good.encode("utf-16"), good[:-9], good.replace('"u:1"', "null")]
    write(tmp_path, {f"mpd.slice.{i}.json": text for i, text in enumerate(slices)})
    outcomes = [getattr(reading, "format", "failure") for reading in read_sources(tmp_path)]
    general = "Million Playlist slice"
    assert outcomes == [million_playlists.FORMAT, general, "failure", general]


def test_lists_that_are_tidied_together_read_as_each_does_alone(tmp_path):
    texts = [
        "#EXTM3U\n#EXTINF:200,Ada - One\na.mp3\n",
        "b.mp3\nc.mp3\n",
        "#EXTM3U\n",
        "#EXTM3U\n#EXTINF:-1,Bo - Two\nb.mp3\n#EXTINF:2-3,Cy - Three\nc.mp3\n",
        "artist,title\nDee,Four\n",
        "#EXTM3U\n#PLAYLIST:Named\n#EXTINF:9,Eve - Five\ne.mp3\n",
    ]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.m3u").write_text(text)
    together = list(read_sources(tmp_path))
    assert [reading.plays.height for reading in together] == [1, 2, 0, 2, 1, 1]
    assert [bool(reading.notes) for reading in together].index(True) == 3
    for reading in (reading for reading in together if reading.plays.height):
        (alone,) = read_sources(reading.source)
        assert alone.plays.equals(reading.plays) and alone.notes == reading.notes


@pytest.mark.parametrize("block", [64, 200, 1 << 20])
def test_a_json_array_reads_the_same_in_blocks_of_any_size(read, refusal, monkeypatch, block):
    monkeypatch.setattr("segue.formats.readers.json._BLOCK", block)
    titles = [f"Song {n}" for n in range(40)]
    rows = [{"artist": "Ada", "title": title} for title in titles]
    rows[7]["like"] = [{"artist": "Bo"}, {"artist": "Cy"}] * 9
    rows[20]["loudness"] = float("nan")
    text = json.dumps(rows, indent=1)
    assert read(text).plays["title"].to_list() == titles
    assert read(text[:-1] + ",]" + text).plays["title"].to_list() == titles * 2
    assert "cut short" in refusal(text[:-1])
