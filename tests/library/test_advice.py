import json
from dataclasses import replace

import polars as pl
import pytest

from segue.connectors.related.answers import Answers
from segue.formats.reading import RELATED, Reading
from segue.library.advice import AMPLE_PLAYLISTS, Advice

LOCAL = ["Local Band 1", "Local Band 2", "Local Band 3"]
OWNED = ["Beatles", *LOCAL]


def own(library, artists, **columns):
    titles = [f"Song {n}" for n in range(len(artists))]
    tracks = pl.DataFrame({"artist": artists, "title": titles, "owned": True} | columns)
    library.add([Reading("music", "table", tracks=tracks.cast({"artist": pl.String}))])


@pytest.fixture
def library(library):
    own(library, OWNED, genre=[None, "Rock", None, None])
    return library


def test_it_counts_what_is_known_of_owned_artists(library, playlist):
    bare = Advice("sync_related", artists=4, on_style_map=1, with_genres=1)
    assert library.advice() == bare

    # One artist's album, a stranger's playlist and the demo tie no owned artist to another.
    library.import_demo()
    library.add([playlist("album", "Local Band 3 - A", "Local Band 3 - B")])
    library.add([playlist("theirs", "Local Band 2 - A", "Stranger - B")])
    assert library.advice() == bare

    library.add([playlist("mix", "The Beatles - Not Owned", "Local Band 1 feat. X - Song 1")])
    pairs = pl.DataFrame({"artist": ["LOCAL BAND 3", "Stranger"], "related": "Anyone"})
    library.add([Reading("pairs", RELATED, related=pairs)])
    assert library.advice() == replace(bare, in_playlists=2, with_related=1)
    assert not (library.path / "models").exists()


def test_each_step_taken_leads_to_the_next(library, playlist):
    answers = Answers(library, "listenbrainz", "somehow")
    answers.note("beatles", "Beatles", [("The Kinks", 5)])
    for n, artist in enumerate(LOCAL, 1):
        answers.note(f"localband{n}", artist, [])
    answers.store()
    assert library.advice().step == "tag_genres"

    own(library, OWNED, genre="Rock")
    names = [f"{artist} - Song" for artist in LOCAL]
    library.add([playlist(f"mix {n}", *names) for n in range(1, AMPLE_PLAYLISTS)])
    assert library.advice().step == "add_playlists"
    library.add([playlist("one more", *names)])
    assert (library.advice().step, library.advice().command) == ("listen", None)


@pytest.mark.parametrize("artists", [[None, None], ["Air", None, None]])
def test_untagged_music_needs_artists_first(library, artists):
    own(library, artists)
    assert library.advice().step == "tag_artists" and "tag" in library.advice().lines()[1]


def test_without_owned_music_it_asks_for_some(library, playlist):
    library.remove("music")
    assert library.advice() == Advice("add_music")
    library.add([playlist("mix", "Air - A", "Ivy - B")])
    assert library.advice() == Advice("add_music")


def test_a_share_is_never_rounded_to_none_or_all():
    said = Advice("listen", 1000, in_playlists=1, with_related=999, with_genres=1000).knowledge
    assert [word for word in said.split() if "%" in word] == ["1%", "99%", "0%", "100%"]


def test_an_import_and_stats_end_with_it(library, segue_cli, tmp_path):
    (tmp_path / "pairs.csv").write_text("artist,related\nBeatles,Kinks\n")
    imported = segue_cli("import", "--related", tmp_path / "pairs.csv")
    lines = library.advice().lines()
    assert "25% have related artists" in lines[0] and "`segue sync related`" in lines[1]
    assert imported.out.splitlines()[-2:] == segue_cli("stats").out.splitlines()[-2:] == lines
    status, out, err = segue_cli("stats", "--format", "json")
    assert status == 0 and json.loads(out)[0]["owned_tracks"] == 4 and lines[0] in err
