from collections import Counter

import numpy as np
import polars as pl
import pytest

import segue
from segue.library.demo import demo_plays
from segue.radio.filters import Bans, Playable
from segue.radio.station import Airing, Station
from tests.rule_checker import breaches, plays_of


@pytest.fixture(scope="module", params=["blend", "hierarchical", "multi-hop", "single-hop", "hmm"])
def model(request):
    return segue.fit(segue.demo_corpus(), request.param)


def test_start_tracks_open_the_playlist_and_count(model):
    start = [model.find("Queen - Bohemian Rhapsody"), model.find("miles davis - so wat")]
    playlist = model.generate(30, start=start, seed=1)
    assert playlist.columns[:5] == ["position", "track_id", "artist", "title", "reason"]
    assert playlist["track_id"].to_list()[:2] == start
    assert playlist["position"].to_list() == list(range(1, 31))
    assert playlist["track_id"].n_unique() == 30
    assert playlist.equals(model.generate(30, start=start, seed=1))
    assert not playlist.equals(model.generate(30, start=start, seed=2))


def test_every_start_has_its_share(model):
    playlist = model.generate(40, artists=["Slayer", "John Coltrane"], seed=1)
    assert playlist["artist"].to_list()[:2] == ["Slayer", "John Coltrane"]
    genres = Counter(playlist["genre"][10:])
    # The station returns to a start every five picks, in turn: three times each in these thirty.
    assert min(genres["metal"], genres["jazz"]) >= 3


def test_allow_and_exclude_lists_hold_even_when_rules_give_way(model):
    playlist = model.generate(90, genre="Hip Hop", exclude={"artist": "Snoop Dogg"}, seed=1)
    assert playlist.height == 90 and set(playlist["genre"]) == {"hip hop"}
    assert not playlist["artist"].str.contains("Snoop").any()
    assert playlist["track_id"][:48].n_unique() == 48


def test_filters_that_leave_nothing_are_explained(model):
    with pytest.raises(segue.SegueError, match="leave no track"):
        model.generate(5, genre="jazz", allow={"artist": ["Slayer"]})


def test_minutes_are_filled(model):
    assert model.generate(minutes=60, seed=1).height == 18  # 17 tracks of 210 s fall just short


def test_a_path_crosses_the_genres_between_its_ends(model):
    start, end = model.find("Slayer - Raining Blood"), model.find("Hank Williams - Hey Good Lookin")
    path = model.generate(16, start=[start], to=end, seed=1)
    assert path.height == path["track_id"].n_unique() == 16
    assert (path["track_id"][0], path["track_id"][-1]) == (start, end)
    assert (path["genre"][1], path["genre"][-2]) == ("metal", "country")
    assert "classic rock" in path["genre"]
    assert breaches(plays_of(path)) == []


@pytest.mark.parametrize("n", [2, 3, 60])
def test_a_path_has_the_length_asked_for(model, n):
    start, end = (
        model.find("Metallica - Enter Sandman"),
        model.find("Metallica - Master of Puppets"),
    )
    path = model.generate(n, start=[start], to=end, seed=1)
    assert (path.height, path["track_id"].n_unique(), path["track_id"][-1]) == (n, n, end)


def test_adventure_goes_from_likely_to_unlikely_picks(model):
    start = [model.find("Chic - Le Freak")]
    chances = dict(zip(model.tracks["track_id"], model.probabilities(start), strict=True))

    def surprise(adventure):
        playlists = (model.generate(2, start, seed, adventure=adventure) for seed in range(100))
        return np.mean([-np.log(chances[playlist["track_id"][1]]) for playlist in playlists])

    assert surprise(0) < surprise(0.3) < surprise(1)


def test_a_ban_counts_from_the_next_pick_and_covers_guests(model):
    bans = Bans(model.predictor.catalog)
    plan = segue.Plan.of(genre="hip hop", seed=1)
    station = Station(model.predictor, plan, playable=Playable(model.catalog, plan.steering, bans))
    station.next()
    bans.add("artist", "dr. dre")
    bans.add("artist", "Not In The Catalog")
    labels = {station.catalog.label(pick.track) for pick in station.next(200)}
    assert len(labels) == 48 and not any("Dre " in label for label in labels)


def test_a_resumed_station_does_not_open_again(model):
    start = model.find("Chic - Le Freak")
    station = model.station(segue.Steering(start=[start]), seed=1)
    station.replay([Airing(model.find("Toto - Africa"))])
    assert station.next()[0].reason != "where you asked to start"
    station.replay([Airing(model.find("Toto - Africa"))], since=0)
    assert station.next()[0].reason == "where you asked to start"


@pytest.mark.parametrize(
    ("span", "least", "most"), [("1955..1959", 5, 9), ("-5..1957", 1, 7), ("1970..", 20, 99)]
)
def test_a_range_of_numbers_filters(span, least, most):
    plays = demo_plays().with_columns(year=1950 + pl.col("title").str.len_chars())
    model = segue.fit(segue.Corpus.from_frame(plays), "multi-hop")
    lengths = model.generate(30, allow={"year": span}, seed=1)["title"].str.len_chars()
    assert lengths.is_between(least, most).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n": 0}, "from 1 to"),
        ({"n": 5, "minutes": 5}, "not both"),
        ({"minutes": float("nan")}, "minutes"),
        ({"adventure": 2}, "adventure"),
        ({"start": ["nope"]}, "nope"),
        ({"genre": "polka"}, "polka"),
        ({"allow": {"mood": "calm"}}, "mood"),
        ({"owned": True}, "owned"),
        ({"seed": -1}, "seed"),
        ({"seed": ""}, "seed"),
        ({"minutes": "3"}, "minutes"),
        ({"adventure": None}, "adventure"),
        ({"rules": 2}, "segue.Rules"),
    ],
)
def test_bad_requests_name_their_cause(model, options, cause):
    with pytest.raises(segue.SegueError, match=cause):
        model.generate(**options)


def test_talk_in_a_radio_log_is_never_played():
    artists = [name for n in range(9) for name in (f"Band {n}", "Music behind DJ: Band")]
    log = pl.DataFrame({"playlist": 1, "artist": artists, "title": map(str, range(18))})
    playlist = segue.fit(segue.Corpus.from_frame(log), "multi-hop").generate(20, seed=1)
    assert playlist["artist"].str.starts_with("Band").all()


def test_a_path_draws_on_its_last_artist_before_it_breaks_a_limit():
    log = pl.DataFrame(
        {"playlist": 1, "artist": list("ABCDEF") * 8, "title": map("Song {}".format, range(48))}
    )
    model = segue.fit(segue.Corpus.from_frame(log), "multi-hop")
    start, end = model.find("A - Song 0"), model.find("F - Song 47")
    for seed in range(10):
        path = model.generate(24, [start], seed, to=end)
        assert breaches(plays_of(path)) == [] and path["track_id"][-1] == end


def test_a_path_does_not_open_with_its_end(model):
    end = model.find("Toto - Africa")
    for seed in range(6):
        path = model.generate(6, seed=seed, artists=["Toto"], to=end)
        assert path["track_id"].n_unique() == 6
        pair = model.generate(2, seed=seed, to=end, allow={"artist": ["Toto", "Slayer"]})
        assert pair["artist"].to_list() == ["Slayer", "Toto"]


def test_a_plain_list_allows_or_excludes_tracks(model):
    played = model.generate(10, seed=1)["track_id"]
    assert not set(played) & set(model.generate(10, seed=1, exclude=played)["track_id"])
    assert set(played) == set(model.generate(10, allow=played, artists=None)["track_id"])


def test_a_rule_takes_any_whole_number_and_no_fraction():
    assert segue.Rules(artist_limit=np.int64(2), window=0.5).artist_limit == 2
    with pytest.raises(segue.SegueError, match="artist_limit must be a whole number"):
        segue.Rules(artist_limit=0.5)


def test_a_model_that_scores_in_logarithms_is_followed():
    class Jazzy(segue.Predictor):
        @classmethod
        def fit(cls, corpus):
            return cls()

        def scores(self, history):
            return np.where(self.catalog.tracks["genre"] == "jazz", -1.0, -20.0)

    assert set(segue.fit(segue.demo_corpus(), Jazzy).generate(20, seed=1)["genre"]) == {"jazz"}


def test_naming_a_start_and_its_artist_plays_it_once(model):
    playlist = model.generate(5, [model.find("Toto - Africa")], 1, artists=["Toto"])
    assert playlist["track_id"].n_unique() == 5


def test_a_number_in_words_is_told_how_to_write_it():
    plays = pl.DataFrame({"playlist": 1, "track_id": ["a", "b"], "year": ["1991", "1992"]})
    model = segue.fit(segue.Corpus.from_frame(plays), "single-hop")
    with pytest.raises(segue.SegueError, match=r"'90s'.*LOW\.\.HIGH"):
        model.generate(1, allow={"year": ["90s"]})
