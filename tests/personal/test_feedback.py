import polars as pl
import pytest

from segue.corpus.corpus import Corpus
from segue.models.registry import fit_predictor
from segue.radio.personal.listener import Listener
from segue.radio.station import Airing
from segue.radio.steering import Steering
from tests.personal.world import (
    NOW,
    aired,
    event,
    first_picks,
    frame,
    heard,
    listener,
    plays,
    share,
    track,
)

TWO_TASTES = heard("jazz") + heard("metal")


@pytest.mark.parametrize(
    ("kind", "times", "low", "high"),
    [
        ("played", 0, 0.4, 0.6),
        ("skipped", 1, 0, 0.3),
        ("liked", 1, 0.62, 1),
        ("played", 8, 0.55, 0.8),
    ],
)
def test_feedback_changes_the_very_next_pick_and_survives_a_restart(kind, times, low, high):
    events = [event(kind, track("jazz", artist, 5), days=0) for artist in range(times)]
    live, restarted = listener(TWO_TASTES), listener(TWO_TASTES + events)
    for each in events:
        live.hear(kind, "track", each["track_id"])
    for person in live, restarted:
        assert low < share(first_picks(person, stations=300), "jazz") < high


def test_old_skips_count_in_the_profile_only():
    skips = [event("skipped", track("jazz", artist, 5), days=5) for artist in range(3)]
    assert 0.38 < share(first_picks(listener(TWO_TASTES + skips)), "jazz") < 0.6


@pytest.mark.parametrize(("name", "without"), [("blend", ()), ("blend", ("genre",)), ("hmm", ())])
def test_simulated_skips_of_a_genre_are_halved_within_thirty_tracks(name, without):
    def skips(seed, feedback):
        person, log = listener(TWO_TASTES, name, without=without), []
        station = person.station(seed=seed)
        for _ in range(30):
            track_id = person.catalog.tracks["track_id"][station.next()[0].track]
            log.append(Airing(track_id, skipped=track_id.startswith("metal")))
            if feedback:
                person.hear("skipped" if log[-1].skipped else "played", "track", track_id)
                station.replay(log)
        return sum(airing.skipped for airing in log)

    before, after = (sum(skips(seed, feedback) for seed in range(8)) for feedback in (False, True))
    assert before > 70 and after < before / 2


def test_full_listens_alone_do_not_narrow_the_radio_to_one_taste():
    person = listener(TWO_TASTES)
    station, styles = person.station(seed=0), []
    for _ in range(400):
        track_id = person.catalog.tracks["track_id"][station.next()[0].track]
        person.hear("played", "track", track_id, station_id="mine")
        styles.append(track_id.split("-")[0])
    assert min(styles[100:].count("jazz"), styles[100:].count("metal")) > 45


@pytest.mark.parametrize(("days", "offered"), [(50, False), (200, True)])
def test_an_artist_who_was_only_skipped_rests_for_months(days, offered):
    skips = [event("skipped", track("jazz", artist), days) for artist in range(20, 30)]
    rows = aired(listener(heard("jazz") + skips).station(seed=1), 120).filter(style="jazz")
    assert rows["number"].is_between(20, 29).any() == offered


BANS = {
    "artist": ("artist", "JAZZ 3", pl.col("artist") == "jazz 3"),
    "guest": ("artist", "gus guest", pl.col("artist").str.contains("Gus")),
    "genre": ("genre", "Jazz", pl.col("genre") == "jazz"),
    "track": ("track", track("jazz", 3, 1), pl.col("track_id") == track("jazz", 3, 1)),
}


@pytest.mark.parametrize("name", ["blend", "hmm"])
@pytest.mark.parametrize(("subject", "what", "covered"), BANS.values(), ids=BANS)
def test_a_ban_is_absolute_whether_stored_or_just_heard(name, subject, what, covered):
    history = heard("jazz", range(5))
    ban = event("banned", subject=subject) | {"track_id" if subject == "track" else subject: what}
    person = listener(history, name)
    running = person.station(seed=1)
    assert aired(running, 1500).filter(covered).height > 0
    person.hear("banned", subject, what)
    steered = listener([*history, ban], name).station(Steering(start=[track("jazz", 3, 1)]), seed=1)
    for station in running, steered:
        assert aired(station, 600).filter(covered).is_empty()


def test_a_ban_by_name_finds_a_track_that_comes_later_under_any_id_and_version():
    ban = event("banned", "an old id", artist="Jazz 3", title="Song 1 of 3 (Remastered)")
    live = (
        plays()
        .filter(track_id=track("jazz", 3, 1))
        .with_columns(track_id=pl.lit("live"), title=pl.col("title") + " (Live)")
    )
    later = fit_predictor(Corpus.from_frame(pl.concat([plays(), live])), "hmm")
    unknown = event("banned", "another", artist="Nobody Here", title="Song 2 of 3")
    mask = Listener(later, frame([ban, unknown]), NOW).bans.mask
    assert set(later.catalog.tracks["track_id"].filter(mask)) == {"live", track("jazz", 3, 1)}
