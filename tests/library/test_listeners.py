import io
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segue.core.errors import InputError, NotFoundError
from segue.formats.reading import Reading
from segue.library.library import Library
from segue.radio.personal.event import Event

START = datetime(2024, 5, 1, tzinfo=UTC)


def history(source, *plays, format="Last.fm", **columns):
    """Each play is a title and its seconds after `START`."""
    times = [None if at is None else START + timedelta(seconds=at) for _, at in plays]
    events = {"kind": "played", "artist": "A", "title": [title for title, _ in plays]}
    events["time"] = pl.Series(times, dtype=pl.Datetime("us", "UTC"))
    return Reading(source, format, events=pl.DataFrame(events | columns))


def everything_on_disk(library):
    return b"".join(path.read_bytes() for path in library.path.rglob("*") if path.is_file())


def test_tokens(library):
    listeners = library.listeners
    token, owner = listeners.add("ann"), listeners.add_token("ann", "owner")
    assert listeners.authenticate(token) == ("ann", "listener")
    assert listeners.authenticate("wrong") is None
    assert token.encode() not in everything_on_disk(library)
    assert library.database.path.stat().st_mode & 0o077 == 0
    listeners.revoke("ann", "owner")
    assert (listeners.authenticate(owner), listeners.authenticate(token)[0]) == (None, "ann")
    for name in ("ann", "", "a\nb", "x" * 65):
        with pytest.raises(InputError):
            listeners.add(name)


def test_an_event_counts_once_for_each_listener(library):
    listeners = library.listeners
    event = Event("skipped", track_id="t", time=START, seconds=4, id="e1")
    for name in ("ann", "bob"):
        listeners.add(name)
        revision = listeners.revision(name)
        assert [listeners.record(name, event) for _ in range(2)] == [True, False]
        assert listeners.revision(name) == revision + 1
    listeners.record("ann", Event("banned", "artist", artist="X", id="e2"))
    assert listeners.events("ann").select("id", "time").row(0) == ("e1", START)
    assert listeners.events("ann", limit=1)["id"].to_list() == ["e2"]
    assert listeners.unban("ann", ["e1", "e2"]) == 1
    with pytest.raises(NotFoundError):
        listeners.record("eve", event)
    with pytest.raises(InputError, match="names no genre"):
        Event("banned", "genre")


def test_overlapping_exports_add_no_duplicate_plays(library):
    def add(*readings):
        return library.add(readings, "ann").events

    assert add(history("/1", ("x", 0), ("x", 0), ("y", 300))) == 2
    assert add(history("/2", ("x", 0), ("x", 0), ("Y", 300), ("y", 330), ("x", 600))) == 2
    assert add(history("/3", ("z", 900)), history("/4", ("z", 900))) == 1
    # Another service has the same plays, to within a minute, and one more.
    other = history("/5", ("x", 20), ("x", 45), ("z", 860), ("z", 880), format="Spotify")
    assert [add(other), add(other)] == [2, 0]
    assert library.listeners.events("ann").height == 7


def test_play_counts_and_likes_are_not_added_twice(library):
    counts = [history("/counts", *[("x", None)] * n) for n in (2, 2, 5)]
    assert [library.add([reading], "ann").events for reading in counts] == [2, 0, 3]
    likes = [history("/likes", ("x", at), kind="liked") for at in (None, 50)]
    assert [library.add([reading], "ann").events for reading in likes] == [1, 0]


def test_events_find_tracks_that_come_later(library, playlist):
    isrc = "USAAA0000001"
    library.add([history("/h", ("Song", 0), ("Misspelt", 500), isrc=[None, isrc])], "ann")
    library.listeners.record("ann", Event("liked", artist="a", title="SONG - 2011 Remaster"))
    library.add([playlist("/p", "A - Song", "A - Other", track_id=["1", "2"], isrc=[None, isrc])])
    events = library.listeners.events("ann")
    assert events["track_id"].to_list() == ["1", "2", "1"]
    assert events["title"][1] == "Misspelt"


def test_listening_stays_private_and_is_erased(library, playlist):
    library.add([playlist("/p", "A - 1", "B - 2")])
    stamp = library.stamp()
    library.add([history("/h", ("Guilty Pleasure", 0))], "ann")
    token = library.listeners.add("ann")
    assert library.stamp() == stamp
    exported = library.listeners.export("ann")
    assert exported["events"][0]["title"] == "Guilty Pleasure"
    assert "digest" not in exported["tokens"][0]

    library.listeners.remove("ann")
    assert library.listeners.authenticate(token) is None
    assert b"Guilty" not in everything_on_disk(library)


def test_a_history_needs_a_listener(library):
    summary = library.add([history("/h", ("x", 0))])
    assert "--listener" in str(summary.failures[0])
    assert not library.path.exists()


def test_a_history_alone_gives_its_listener_a_model(library):
    library.add([history("/h", ("x", 0), ("y", 200), ("z", 90_000))], "ann")
    model = library.predictor("multi-hop", "ann")
    x, y, _ = model.catalog.indices(library.listeners.events("ann")["track_id"])
    assert model.scores(pl.Series([x]).cast(pl.Int32).to_numpy(writable=True)).argmax() == y
    library.listeners.add("bob")
    for listener in ("bob", None):
        with pytest.raises(InputError, match="no playlists"):
            library.predictor("multi-hop", listener)


def test_a_play_repeated_at_one_instant_counts_once(library):
    assert library.add([history("/h", *[("x", 0)] * 5_000, ("y", 0))], "ann").events == 2
    assert library.add([history("/counts", *[("x", None)] * 5_000)], "ann").events == 1_000


@settings(max_examples=12)
@given(st.data())
def test_removing_a_history_leaves_what_the_others_have(tmp_path_factory, data):
    plays = st.sets(st.tuples(st.sampled_from("xy"), st.sampled_from([0, 600, 1200])), min_size=1)
    files = {f"/{name}": data.draw(plays) for name in "abc"}
    library = Library(tmp_path_factory.mktemp("library"))
    for source, held in files.items():
        # Another service has the same plays a little later.
        late = 20 * data.draw(st.booleans())
        heard = [(title, at + late) for title, at in sorted(held)]
        library.add([history(source, *heard, format=f"late by {late}")], "ann")
    for source in data.draw(st.permutations(list(files))):
        before = library.listeners.events("ann").height
        removed = library.remove(source)
        del files[source]
        left = library.listeners.events("ann").select("title", "time").rows()
        kept = [(title, (time - START).seconds // 600 * 600) for title, time in left]
        assert sorted(kept) == sorted(set().union(*files.values()))
        assert removed.events == before - len(kept)
        assert sorted(library.sources()["source"]) == list(files)


def test_a_history_is_removed_for_one_listener_and_what_they_did_stays(library, segue_cli):
    for name in ("ann", "bob"):
        library.add([history("/exports/h.csv", ("x", 0), ("y", 300))], name)
    library.listeners.record("ann", Event("liked", artist="A", title="z"))
    assert "--listener" in segue_cli("playlists", "remove", "/exports").err
    outcome = segue_cli("playlists", "remove", "/exports", "--listener", "ann")
    assert outcome.out == "Removed 2 events.\n"
    assert library.listeners.table().select("name", "events").rows() == [("ann", 1), ("bob", 2)]


@pytest.mark.parametrize("command", [("playlists", "remove", "/"), ("listener", "remove", "ann")])
@pytest.mark.parametrize(
    ("typed", "options", "goes"),
    [
        ("\n", [], False),
        ("", [], False),
        ("y\n", [], True),
        ("", ["--yes"], True),
        (None, [], True),
    ],
    ids=["enter", "end of input", "yes", "--yes", "no terminal"],
)
def test_a_removal_asks_at_a_terminal(
    library, segue_cli, monkeypatch, command, typed, options, goes
):
    library.add([history("/h", ("x", 0))], "ann")
    keyboard = io.StringIO(typed)
    keyboard.isatty = lambda: typed is not None
    monkeypatch.setattr("sys.stdin", keyboard)
    outcome = segue_cli(*command, *options)
    assert ("[y/N]" in outcome.err) == (typed is not None and not options)
    assert (outcome.status, library.sources().height) == ((0, 0) if goes else (1, 1))


def test_a_long_history_gives_the_same_in_batches(tmp_path, monkeypatch):
    def imported(name):
        plays = [("xyz"[n % 3], 200 * n) for n in range(40)]
        readings = [
            history("/1", *plays[::-1], *plays[:9], *[("x", None)] * 11),
            history(
                "/2", *((title, at + 30) for title, at in plays[30:]), ("w", 5), format="Other"
            ),
        ]
        library = Library(tmp_path / name)
        assert library.add(readings, "ann").events == 52
        assert library.add(readings, "ann").events == 0
        return library.listeners.events("ann").drop("id"), library.sources()

    events, sources = imported("at once")
    monkeypatch.setattr("segue.storage.listeners.histories._BATCH", 7)
    batched = imported("in batches")
    assert batched[0].equals(events) and batched[1].equals(sources)


def test_a_ban_outlasts_the_events_that_a_profile_has_room_for(library, monkeypatch):
    monkeypatch.setattr("segue.storage.listeners.store.MOST_RECENT", 2)
    library.add([history("/h", ("x", 10), ("y", 300), ("z", 600))], "ann")
    library.listeners.record("ann", Event("banned", "artist", artist="B", time=START))
    assert set(library.listeners.recent("ann")["title"]) == {None, "y", "z"}


def test_an_export_in_pages_has_each_of_their_rows_once(library, monkeypatch):
    plays = [(f"é{n}", 300 * n) for n in range(7)]
    for name in ("ann", "bob"):
        library.add([history("/a", *plays), history("/b", *plays)], name)
    whole = library.listeners.export("ann")
    assert (len(whole["events"]), len(whole["repeats"])) == (7, 7)
    monkeypatch.setattr("segue.storage.listeners.exporting.ROWS_AT_ONCE", 2)
    assert library.listeners.export("ann") == whole
    assert max(piece.count('"kind"') for piece in library.listeners.export_text("ann")) == 2


def test_a_kept_token_goes_on_working(segue_cli, library_path):
    authenticate = Library(library_path).listeners.authenticate
    first = segue_cli("listener", "add", "ann").out.strip()
    second = segue_cli("listener", "token", "ann", "--keep").out.strip()
    assert authenticate(first) == authenticate(second) == ("ann", "listener")
    third = segue_cli("listener", "token", "ann").out.strip()
    assert [bool(authenticate(token)) for token in (first, second, third)] == [False, False, True]


def test_the_only_listener_need_not_be_named(segue_cli, library_path):
    listeners = Library(library_path).listeners
    assert listeners.default() == "owner"
    listeners.ensure("owner"), listeners.ensure("ann")
    assert listeners.default() == listeners.default(among_several="owner") == "ann"
    listeners.ensure("bob")
    assert listeners.default(among_several="owner") == "owner"
    for command in (["radio"], ["play", "mpd"]):
        status, _, err = segue_cli(*command)
        assert (status, err) == (2, "error: say who listens with --listener: ann, bob\n")
