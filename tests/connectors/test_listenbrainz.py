import pytest

from segue.connectors.listenbrainz import sync as module
from segue.connectors.schedule import Schedule
from segue.radio.personal.event import Event
from tests.connectors.standins.base import Reply
from tests.connectors.standins.listenbrainz import TOKEN, USER
from tests.waiting import until

ADA = ("listenbrainz", "--listener", "ada", "--user", USER)
START, DAY = 1_700_000_000, 86_400


@pytest.fixture
def listenbrainz(listenbrainz):
    # Three listens to a second, so that pages of ten end among them.
    for i in range(60):
        listenbrainz.listen(START + i // 3 * 2 * DAY, "Ivy", f"Song {i}")
    return listenbrainz


def heard(library):
    return sorted(library.listeners.events("ada").filter(kind="played")["title"])


def listened(service):
    return sorted(listen["track_metadata"]["track_name"] for listen in service.listens)


def test_every_listen_once_and_then_only_recent_ones(listenbrainz, sync, library):
    listenbrainz.first_reply_with(Reply({"code": 429}, 429, {"X-RateLimit-Reset-In": 0.01}))
    assert sync(*ADA) == {"new events": 60}
    assert heard(library) == listened(listenbrainz) and library.playlists().is_empty()

    listenbrainz.recover()
    listenbrainz.listen(START + 50 * DAY, "Ivy", "New")
    listenbrainz.listen(START + 35 * DAY, "Ivy", "Sent late")
    assert sync(*ADA) == {"new events": 2}
    assert len(listenbrainz.asked("listens")) == 3
    listenbrainz.listen(START - DAY, "Ivy", "Imported")
    assert sync(*ADA, "--full") == {"new events": 1}


def test_a_second_with_more_listens_than_a_page_is_got_past(listenbrainz, sync, library):
    for i in range(12):
        listenbrainz.listen(START + DAY, "Ivy", f"Bulk {i}")
    sync(*ADA)
    assert {f"Song {i}" for i in range(60)} < set(heard(library))


@pytest.mark.parametrize("pages", [0, 1, 4])
def test_an_interrupted_sync_loses_nothing(
    listenbrainz, sync, segue_cli, library, monkeypatch, pages
):
    monkeypatch.setattr(module, "BATCH", 20)
    listenbrainz.fail_after(pages, "listens")
    assert segue_cli("sync", *ADA).status == 1
    assert len(heard(library)) == (pages and 9 * pages + 1)
    listenbrainz.recover()
    listenbrainz.listen(START + 50 * DAY, "Ivy", "Meanwhile")
    sync(*ADA)
    assert heard(library) == listened(listenbrainz)
    assert ("max_ts" in listenbrainz.requests[0].values) == (pages > 0)


def test_loved_and_hated(listenbrainz, sync, library):
    for i in range(12):
        listenbrainz.rate(1, "Ivy", f"Loved {i}")
    listenbrainz.rate(-1, "Juno", "Forgiven")
    listenbrainz.rate(-1, "Juno", "Hated")
    library.listeners.ensure("ada")
    library.listeners.record("ada", Event("banned", artist="Gale", title="Banned here"))
    sync(*ADA)
    assert library.listeners.events("ada").filter(kind="liked").height == 12
    del listenbrainz.feedback[12]
    assert sync(*ADA) == {"bans lifted": 1}
    bans = library.listeners.events("ada").filter(kind="banned")
    assert set(bans["title"]) == {"Hated", "Banned here"}


def test_playlists_are_fetched_when_they_change(listenbrainz, sync, library):
    listenbrainz.page = 3
    listenbrainz.listens.clear()
    for mbid in "abcd":
        listenbrainz.add_playlist(mbid, [("Ivy", "One"), ("Juno", "Two")])
    assert sync(*ADA) == {"playlists stored": 4}
    listenbrainz.recover()
    listenbrainz.add_playlist("a", [("Gale", "Three")], modified="2026-02-02T00:00:00+00:00")
    listenbrainz.add_playlist("b", [], modified="2026-02-02T00:00:00+00:00")
    del listenbrainz.playlists["c"]
    sync(*ADA)
    assert len(listenbrainz.asked("/playlist/")) == 2
    assert dict(library.playlists().select("playlist", "tracks").rows()) == {
        "List a": 1,
        "List d": 2,
    }


def test_refusals(listenbrainz, sync, segue_cli, monkeypatch):
    assert "Cannot find it (HTTP 404)" in segue_cli("sync", *ADA[:3], "--user", "nobody").err
    for token, status, message in (("expired", 1, "Invalid authorization"), ("a\nb", 2, "token")):
        monkeypatch.setenv("SEGUE_LISTENBRAINZ_TOKEN", token)
        outcome = segue_cli("sync", *ADA)
        assert outcome.status == status and message in outcome.err
    monkeypatch.setenv("SEGUE_LISTENBRAINZ_TOKEN_ADA", TOKEN)
    sync(*ADA)
    assert listenbrainz.requests[-1].headers["Authorization"] == f"Token {TOKEN}"


def test_the_schedule_outlasts_a_failure(listenbrainz, sync, library):
    sync(*ADA)
    listenbrainz.first_reply_with(Reply({"payload": None}), Reply(status=404))
    listenbrainz.listen(START + 50 * DAY, "Ivy", "New")
    schedule = Schedule(library.chores(), 0.01)
    schedule.start()
    try:
        until(lambda: "New" in heard(library))
    finally:
        schedule.stop()
