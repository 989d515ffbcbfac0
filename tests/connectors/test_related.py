import io

import polars as pl
import pytest

from segue.connectors.related import listenbrainz
from segue.connectors.related import sync as related_sync
from segue.connectors.related.answers import Answers
from segue.formats.reading import Reading
from tests.connectors.servers import ARTISTS
from tests.connectors.standins.base import Reply
from tests.connectors.standins.labs import Labs, mbid

OWNED = [f"Band {letter}" for letter in "ABCDEFG"]
PAIRS = {(a, b, n) for a in OWNED for b, n in (("Star", 900), (f"Friend of {a}", 40))}


def own(library, source, *names):
    tracks = pl.DataFrame([name.split(" | ") for name in names], ["artist", "title"], orient="row")
    library.add([Reading(source, "table", tracks=tracks.with_columns(owned=True))])


def pairs(library):
    return set(library.snapshot()["related"].drop("source").rows())


@pytest.fixture
def labs(library, monkeypatch, no_real_service):
    monkeypatch.setattr(listenbrainz, "PER_SECOND", 1e6)
    monkeypatch.setattr(related_sync, "BATCH", 3)
    with Labs() as server:
        monkeypatch.setenv("SEGUE_RELATED_URL", server.address)
        for artist in OWNED:
            server.add_recording(artist, "Hit")
            server.relate(artist, {"Star": 900, f"Friend of {artist}": 40})
        own(library, "music", *(f"{artist} | Hit" for artist in OWNED), "Unsigned | Demo")
        yield server


def test_only_owned_artists_are_sent_and_only_once(labs, library, sync):
    plays = pl.DataFrame({"playlist": "Theirs", "artist": ["Stranger", "Band A"], "title": "X"})
    library.add([Reading("theirs", "table", plays)])
    book = {"artist": "Narrator", "title": "Chapter 1", "genre": "Audiobook", "owned": True}
    library.add([Reading("books", "table", tracks=pl.DataFrame([book]))])
    labs.first_reply_with(Reply(status=429), Reply(status=500))
    assert sync("related") == {"pairs stored": 14, "artists found": 7, "artists not found": 1}
    assert pairs(library) == PAIRS
    assert "Stranger" not in str(labs.requests) and "Narrator" not in str(labs.requests)

    labs.recover()
    version = library.snapshot().corpus_version
    assert sync("related") == {} and not labs.requests
    assert library.snapshot().corpus_version == version

    own(library, "more", "Newcomer | First")
    labs.add_recording("Newcomer", "First")
    labs.relate("Newcomer", {"Band A": 7})
    sync("all")
    assert [len(request.json) for request in labs.requests] == [1, 1]
    assert pairs(library) == PAIRS | {("Newcomer", "Band A", 7)}


def test_it_says_what_it_will_send_before_sending(labs, library):
    said = []
    library.syncs.run(
        "related", url=labs.address, announce=lambda text: said.append((text, len(labs.requests)))
    )
    [(text, sent)] = said
    assert "names of 8 artists" in text and labs.address in text and sent == 0


def test_nothing_is_sent_or_remembered_if_the_answer_is_no(labs, library, segue_cli, monkeypatch):
    terminal = io.StringIO("n\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    status, _, err = segue_cli("sync", "related")
    assert status == 1 and "Nothing was sent." in err
    assert not labs.requests and not library.syncs.remembered()
    assert segue_cli("sync", "related", "--yes").status == 0


def test_titles_find_the_right_artist_however_they_are_tagged(labs, library, sync):
    own(
        library,
        "music",
        *("Nirvana | Rainbow Chaser", "Nirvana | Pentecost Hotel", "Nirvana | Lithium"),
        *("Kinks, The | Lola (2020 Remaster)", "Solo feat. Guest | Duet"),
    )
    labs.add_recording("Nirvana", "Lithium", "Nirvana of Seattle")
    for title in ("Rainbow Chaser", "Pentecost Hotel"):
        labs.add_recording("Nirvana", title, "Nirvana of London")
    labs.add_recording("The Kinks", "Lola")
    labs.add_recording("Solo feat. Guest", "Duet", "Solo", "Guest")
    sync("related")
    assert set(labs.seeds()) == set(map(mbid, ["Nirvana of London", "The Kinks", "Solo"]))


def test_an_interrupted_run_keeps_its_answers_and_goes_on(labs, library, sync, segue_cli):
    labs.fail_after(4, "similar-artists")
    status, _, err = segue_cli("sync", "related")
    assert status == 1 and "HTTP 500" in err and len(pairs(library)) == 8
    labs.recover()
    sync("related")
    assert labs.seeds() == list(map(mbid, OWNED[4:])) and pairs(library) == PAIRS


def test_the_answers_of_a_killed_run_are_not_fetched_again(labs, library, sync, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(Answers, "store", lambda self: 0)
        sync("related")
    assert not pairs(library)
    labs.recover()
    sync("related")
    assert not labs.requests and pairs(library) == PAIRS


def test_one_artist_that_fails_holds_up_no_other(labs, library, sync, segue_cli):
    labs.interfere = lambda request: mbid("Band B") in str(request.json) and Reply(status=400)
    status, _, err = segue_cli("sync", "related")
    assert status == 1 and "for Band B" in err
    assert pairs(library) == {pair for pair in PAIRS if pair[0] != "Band B"}
    labs.recover()
    sync("related")
    assert labs.seeds() == [mbid("Band B")] and pairs(library) == PAIRS


def test_full_renews_answers_and_loses_none(labs, library, sync):
    sync("related")
    labs.relate("Band A", {"Other": 3, "Nobody": None})
    labs.relate("Band B", {})
    sync("related", "--full")
    assert pairs(library) == {p for p in PAIRS if p[0] != "Band A"} | {("Band A", "Other", 3)}


def test_what_was_removed_can_be_fetched_again(labs, library, sync):
    sync("related")
    assert library.remove("listenbrainz:related").pairs == 14 and not pairs(library)
    sync("related")
    assert pairs(library) == PAIRS


def test_without_owned_music_nothing_is_sent(labs, library, segue_cli):
    library.remove("music")
    status, _, err = segue_cli("sync", "related")
    assert status == 2 and "no artists that you own" in err and not labs.requests


def test_a_subsonic_server_gives_them_in_order(labs, navidrome, library, sync, segue_cli):
    assert "segue sync subsonic" in segue_cli("sync", "related", "--from", "subsonic").err
    navidrome.similar = {"ar-Ivy": ["Air", "Not Here", "Third", "Fourth"]}
    sync("subsonic", "--user", "ada")
    counts = sync("related", "--from", "subsonic")
    assert (counts["artists found"], counts["artists not found"]) == (1, len(ARTISTS) - 1)
    weights = {related: weight for _, related, weight in pairs(library)}
    assert sorted(weights, key=weights.get, reverse=True) == navidrome.similar["ar-Ivy"]
    navidrome.recover()
    sync("related")
    assert not navidrome.requests and not labs.requests


def test_supysonic_has_none_and_nothing_goes_elsewhere(labs, supysonic, library, sync, segue_cli):
    sync("subsonic", "--user", "ada")
    status, _, err = segue_cli("sync", "related", "--from", "subsonic")
    assert status == 1 and "use --from listenbrainz" in err
    assert not labs.requests and not library.syncs.remembered("related")


def searched(deezer):
    return [request.get("q") for request in deezer.asked("search/artist")]


def test_deezer_looks_for_owned_artists_when_it_has_no_others(deezer, library, sync, segue_cli):
    deezer.add_playlist(1, "Evening", ARTISTS * 4)
    own(library, "music", "Air | A", "Ivy | A", "Ivy | B", "Ivy feat. X | C", "Zed | A", "Zed | B")
    status, _, err = segue_cli("sync", "deezer", "--top", "2")
    assert status == 0 and "sends the names of the 2 artists" in err
    assert searched(deezer) == ["Ivy", "Zed"]
    assert library.playlists()["playlist"].to_list() == ["Evening"]

    deezer.recover()
    sync("deezer", "--artist", "Air")
    assert searched(deezer) == ["Air"]

    deezer.recover()
    library.listeners.ensure("ada")
    assert segue_cli("listener", "ban", "ada", "--artist", "Zed").status == 0
    sync("deezer", "--listener", "ada")
    assert searched(deezer) == ["Ivy", "Air"]
