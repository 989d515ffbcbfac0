import pytest

from segue.formats.options import ReadOptions
from segue.formats.read import read_upload
from segue.formats.reading import Failure


@pytest.mark.parametrize(
    "header",
    [
        "Künstler;Titel;Albumname;Dauer",
        "Nom de l'artiste;Nom du titre;Nom de l'album;Durée",
        "Исполнитель;Название трека;Альбом;Длительность",
        "アーティスト名;曲名;アルバム;再生時間",
        "Naam van artiest;Nummernaam;Album;Duur",
        "Song Artist;Song;Album;Dur",
    ],
)
def test_headers_in_other_words_are_read_and_the_first_row_is_shown(read, header):
    reading = read(f"{header}\nIda Lund;Tide;Coast;3:20\n")
    assert reading.plays.rows() == [("mix", "Ida Lund", "Tide", "Coast", 200.0)]
    assert reading.notes == ["line 2 was read as artist 'Ida Lund', title 'Tide', album 'Coast'"]


def test_a_header_with_a_known_word_in_it_is_still_the_users_own(read):
    plays = read("playlist,artist,title,artist country,data\na,Ida Lund,Tide,SE,x\n").plays
    assert plays.columns == ["playlist", "artist", "title", "artist country", "data"]


@pytest.mark.parametrize(
    "header",
    [
        "Track-URI,Track-Name,Album-Name,Künstlername(n),Track-Dauer (ms),Beliebtheit",
        "URI de la canción,Nombre de la canción,Nombre del álbum,Nombre(s) del artista,"
        "Duración de la canción (ms),Popularidad",
    ],
)
def test_exportify_in_any_language_and_layout(read, header):
    reading = read(f"{header}\nspotify:track:1a,Tide,Coast,Ida Lund;Bo Ek,200000,55\n")
    assert reading.format == "Exportify"
    assert reading.plays.drop("artist").to_dicts() == [
        {
            "playlist": "mix",
            "artists": "Ida Lund; Bo Ek",
            "title": "Tide",
            "album": "Coast",
            "duration": 200.0,
            "external_id": "spotify:track:1a",
        }
    ]


@pytest.mark.parametrize(
    "text",
    [
        "track_id,title,Flytjandi\n7,Tide,Ida Lund\n",
        "#\tTrack Title\tFlytjandi\n1\tTide\tIda Lund\n",
    ],
)
def test_titles_without_artists_beside_unused_columns_are_pointed_out(read, text):
    assert any("no artist" in note and "'Flytjandi'" in note for note in read(text).notes)


@pytest.mark.parametrize(
    ("text", "picks"),
    [
        ("Lag;Flytjandi\nTide;Ida Lund\nFog;Bo Ek\n", ["Flytjandi", "Lag"]),
        ("Tide;Ida Lund;200\nFog;Bo Ek;180\n", ["column 2", "1"]),
        ("artist;Name;Track\nIda Lund;Ida;Tide\nBo Ek;Bo;Fog\n", ["Track"]),
    ],
)
def test_open_columns_are_asked_for_until_the_table_can_be_read(text, picks):
    (outcome,) = read_upload("mix.csv", text.encode())
    for pick in picks:
        question = outcome.question
        assert "--" not in question.text + "".join(choice.label for choice in question.choices)
        answer = next(choice.value for choice in question.choices if choice.label.startswith(pick))
        (outcome,) = read_upload("mix.csv", text.encode(), ReadOptions(**{question.option: answer}))
    assert not isinstance(outcome, Failure)
    assert outcome.plays["artist", "title"].rows() == [("Ida Lund", "Tide"), ("Bo Ek", "Fog")]
