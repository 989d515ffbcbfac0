"""The first day: what tracks are must lead where playlists say little."""

import numpy as np
import polars as pl
import pytest

import segue
from segue.evaluation.contenders import contender
from segue.models.blend.likeness.reasons import BY_THE_MAP

COUNTRY = ["George Strait", "Alan Jackson", "Randy Travis", "Clint Black", "Garth Brooks"]
METAL = ["Slayer", "Megadeth", "Anthrax", "Testament", "Exodus"]
JAZZ = ["Art Blakey", "Horace Silver", "Lee Morgan", "Hank Mobley", "Clifford Brown"]


def library_of(folder, artists, each=6, **columns):
    """Each column has a value for each artist."""
    table = pl.DataFrame({"artist": artists, **columns}).join(
        pl.DataFrame({"number": range(each)}), how="cross"
    )
    path = folder / "tracks.csv"
    table.with_columns(title=pl.format("No. {}", "number")).drop("number").write_csv(path)
    library = segue.Library(folder / "library")
    library.import_(path, catalog=True)
    return library


def acts(count, name="Act"):
    return [f"{name} {number}" for number in range(count)]


def radio(library, artist, n=12, seed=0, **settings):
    start = f"{artist} - No. 0"
    return library.generate(n + 1, start=[start], seed=seed, **settings)[1:]


def add_playlists(library, playlists):
    rows = [(f"p{p}", a, f"No. {p % 6}") for p, artists in enumerate(playlists) for a in artists]
    path = library.path.parent / "playlists.csv"
    pl.DataFrame(rows, ["playlist", "artist", "title"], orient="row").write_csv(path)
    library.import_(path)


def test_the_map_places_artists_that_have_no_tags_and_says_so(tmp_path):
    library = library_of(tmp_path, COUNTRY + METAL + JAZZ)
    for family in COUNTRY, METAL, JAZZ:
        picks = radio(library, family[0], 8)
        assert set(picks["artist"]) <= set(family)
        assert BY_THE_MAP in picks["reason"][0]


def test_the_order_of_a_single_playlist_counts(tmp_path):
    library = library_of(tmp_path, acts(40), genre=["Soul"] * 40)
    add_playlists(library, [acts(20)])
    model = library.model()
    first, follower, far = (model.find(f"Act {number} - No. 0") for number in (5, 6, 15))
    scores = dict(model.recommend([first], n=240).select("track_id", "score").rows())
    assert scores[follower] > 3 * scores[far]


def test_a_namesake_goes_by_its_tags(tmp_path):
    artists = [*METAL, *acts(5)]
    library = library_of(tmp_path, artists, genre=["Thrash Metal"] * 4 + ["Reggae"] * 6)
    assert set(radio(library, "Exodus", 8)["artist"]) <= set(artists[4:])


@pytest.mark.parametrize("tag", ["Rock", "Pop", "World", "Alternative"])
def test_a_loose_tag_makes_no_namesake(tmp_path, tag):
    library = library_of(tmp_path, METAL + acts(9), genre=[tag] + ["Metal"] * 4 + [tag] * 9)
    assert set(radio(library, "Slayer", 4)["artist"]) <= set(METAL)


@pytest.mark.parametrize(("artist", "year"), [("Act 0", 1984), ("George Strait", 1990)])
def test_a_short_list_of_related_artists_is_heard_despite_the_years_or_the_map(
    tmp_path, artist, year
):
    years = [1990] * 25 + [year] * 5
    library = library_of(tmp_path, acts(20) + COUNTRY + METAL, year=years)
    related = pl.DataFrame({"artist": artist, "related": METAL[:2], "weight": [0.9, 0.8]})
    related.write_csv(tmp_path / "related.csv")
    library.import_(tmp_path / "related.csv", related=True)
    assert set(METAL[:2]) <= set(radio(library, artist, 10)["artist"])


def test_playlists_outweigh_the_map(tmp_path):
    library = library_of(tmp_path, COUNTRY + METAL + JAZZ + acts(20))
    rng = np.random.default_rng(0)
    scenes = [[COUNTRY[i], METAL[i], JAZZ[i], *acts(20)[i::5]] for i in range(5)]
    add_playlists(library, [rng.permutation(scenes[p % 5]) for p in range(150)])
    assert set(radio(library, COUNTRY[0], 5)["artist"]) <= set(scenes[0])


def test_spellings_and_neighbours_of_a_genre_are_known(tmp_path):
    genres = ["Hip Hop/Rap", "hip-hop", "Bebop", "Hard Bop", "AlternRock", "Alternative Rock"]
    library = library_of(tmp_path, acts(6), genre=genres)
    for one in range(6):
        assert radio(library, f"Act {one}", 1)["artist"][0] == f"Act {one ^ 1}"


def test_a_genre_is_played_widely_and_playlists_of_others_do_not_draw_it_away(tmp_path):
    singers, bands = acts(40, "Singer"), acts(40, "Band")
    library = library_of(tmp_path, singers + bands, genre=["Country"] * 40 + ["Pop"] * 40)
    rng = np.random.default_rng(0)
    add_playlists(library, [rng.choice(bands, 15, replace=False) for _ in range(12)])
    for seed, adventure in enumerate([0, 0.3, 0.3]):
        picks = radio(library, "Singer 0", 20, seed, adventure=adventure)
        assert set(picks["genre"]) == {"Country"}
        assert picks["artist"].n_unique() >= 13


def test_a_small_genre_returns_before_unrelated_music_plays(tmp_path):
    library = library_of(tmp_path, acts(30), genre=["Reggae"] * 5 + ["Opera"] * 25)
    for seed in range(5):
        assert set(radio(library, "Act 0", 10, seed)["genre"]) == {"Reggae"}


def test_owning_much_of_an_artist_does_not_make_every_radio_theirs(tmp_path):
    rows = [("Big", f"No. {n}") for n in range(400)]
    rows += [(act, f"No. {n}") for act in acts(40) for n in range(12)]
    table = pl.DataFrame(rows, ["artist", "title"], orient="row").with_columns(genre=pl.lit("Jazz"))
    table.write_csv(tmp_path / "tracks.csv")
    library = segue.Library(tmp_path / "library")
    library.import_(tmp_path / "tracks.csv", catalog=True)
    firsts = [radio(library, "Act 0", 1, seed)["artist"][0] for seed in range(30)]
    assert firsts.count("Big") <= 5


@pytest.mark.parametrize(
    ("column", "values", "reason"),
    [
        ("year", [1960 + number for number in range(40)], "from about the same time"),
        ("warmth", [number**3 / 7 for number in range(40)], "close in warmth"),
        ("studio", [f"Room {number // 5}" for number in range(40)], "its studio is Room 0"),
        ("genre", [f"Own {number}; Kind {number // 5}" for number in range(40)], "Kind 0, like"),
    ],
)
def test_any_column_counts(tmp_path, column, values, reason):
    library = library_of(tmp_path, acts(40), **{column: values})
    similar = library.similar("Act 0 - No. 0", n=12).filter(pl.col("artist") != "Act 0")
    assert set(similar["artist"]) <= set(acts(5))
    assert similar["reason"][0].startswith(reason)


def test_titles_tell_the_language_of_artists_that_nothing_else_is_known_of(tmp_path):
    words = {"Uno": "el amor de mi vida sin ti", "One": "the love of my life without you"}
    rng = np.random.default_rng(0)
    rows = [
        (f"{name}{number}", " ".join(rng.choice(text.split(), 3)) + f" {track}", name)
        for name, text in words.items()
        for number in range(20)
        for track in range(5)
    ]
    table = pl.DataFrame(rows, ["artist", "title", "name"], orient="row")
    table.drop("name").write_csv(tmp_path / "tracks.csv")
    library = segue.Library(tmp_path / "library")
    library.import_(tmp_path / "tracks.csv", catalog=True)
    assert library.generate(12, artists=["Uno0"], seed=0)["artist"].str.starts_with("Uno").all()


def test_a_new_artist_in_a_personal_radio_is_like_the_listeners_own(tmp_path):
    library = library_of(tmp_path, COUNTRY + METAL + JAZZ)
    history = pl.DataFrame({"artist": JAZZ[:2], "title": "No. 1", "played_at": "2026-01-01 10:00"})
    history.write_csv(tmp_path / "history.csv")
    library.import_(tmp_path / "history.csv", listener="me")
    picks = library.radio("me", 4, seed=0)["artist"]
    assert set(picks) <= set(JAZZ)
    assert set(picks) - set(JAZZ[:2])


def test_a_track_is_not_recommended_after_itself(tmp_path):
    model = library_of(tmp_path, COUNTRY + METAL).model()
    history = model.tracks["track_id"][:2].to_list()
    assert not set(history) & set(model.recommend(history, 10)["track_id"])


def test_it_answers_the_same_after_saving(tmp_path):
    model = library_of(tmp_path, COUNTRY + METAL, year=range(1980, 1990)).model()
    fresh = segue.fit(segue.Library(tmp_path / "library").corpus())
    history = model.tracks["track_id"][:2].to_list()
    np.testing.assert_array_equal(model.probabilities(history), fresh.probabilities(history))


def test_an_evaluation_leaves_the_map_out_unless_asked(tmp_path):
    corpus = library_of(tmp_path, COUNTRY + METAL).corpus()
    unaided, aided = (contender(name).fit(corpus, {}) for name in ("blend", "blend styles=true"))
    assert "style" not in unaided.likeness.traits
    assert "style" in aided.likeness.traits
