"""Headers in other languages and wordings, understood word by word.

A header counts only if every word of it is known, so "Artist country" is no artist.
"""

from functools import lru_cache

_WORDS = {
    "artist": "artist artiste artista artiest artistens performer singer interpret interprete "
    "interprète intérprete künstler kuenstler kunstner wykonawca artysta előadó esittäjä sanatçı "
    "исполнитель исполнителя артист виконавець καλλιτέχνης καλλιτέχνη アーティスト 歌手 艺术家 "
    "藝術家 艺人 藝人 演唱者 아티스트 가수 الفنانين فناني الفنان",
    "track": "track song title titel titre morceau chanson piste título titulo canción cancion "
    "pista tema titolo traccia brano canzone faixa música musica lied låt låtens tittel tytuł "
    "utwór utworu skladba skladby cím kappale parça şarkı трек трека песня песни композиция "
    "τίτλος κομματιού トラック タイトル 曲 楽曲 歌曲 歌 标题 標題 제목 곡 노래 الأغنية",
    "album": "album álbum albumu albumi albüm albümdeki albumets альбом альбома άλμπουμ "
    "アルバム 专辑 專輯 "
    "앨범 الألبوم",
    "playlist": "playlist wiedergabeliste afspeellijst spellista playlista плейлист プレイリスト "
    "播放列表 歌单 재생목록",
    "name": "name nom nombre nome naam namn navn nazwa název nimi adı название назва имя όνομα 名 "
    "名称 名稱 명 اسم أسماء",
    "number": "number nummer numéro número numero numarası номер αριθμός 番号 رقم",
    "disc": "disc disk disque disco schijf skiv δίσκου ディスク القرص",
    "uri": "uri رابط روابط",
    "duration": "duration dur length dauer länge durée duree duración duracion durata duração duur "
    "längd długość délka kesto süre süresi длительность продолжительность διάρκεια 再生時間 長さ "
    "时长 時長 مدة",
    "ms": "ms millis milliseconds ミリ秒 بالملليثانية",
    "date": "date datum fecha data dato dátum päivä tarih tarihi дата ημερομηνία 日付 日 日期 날짜 "
    "تاريخ",
    "clock": "time zeit uhrzeit heure hora ora orario tijd tid godzina čas aika saat время ώρα "
    "時刻 时间 시간",
    "played": "played aired air start sende gespielt diffusion",
    "year": "year jahr année annee año anno ano jaar år rok vuosi yıl год έτος 年 年份",
    "genre": "genre genrer género gênero genere generi gatunek žánr tür türleri "
    "жанр είδος είδη ジャンル 流派 장르",
    "release": "release released veröffentlichung sortie lanzamiento rilascio lançamento utgivning "
    "çıkış κυκλοφορίας リリース إصدار",
    "added": "added hinzugefügtam ajoutéle añadidoen aggiuntoil adicionadoem toegevoegdop "
    "tillagdvid eklenme προστέθηκεστις أضيففي 追加日時",
    "": "s n d l de du des del dell della di da do la van op het of the at on und et y e ων τα の",
}
_MEANING = {word.casefold(): meaning for meaning, words in _WORDS.items() for word in words.split()}
_LONGEST = 60

# The English key for each set of meanings. "name" may be added to any of them.
_KEYS = {
    "artistname": "artist, artist track",
    "trackname": "track, name, name number",  # In Dutch a track is a "nummer".
    "albumname": "album, album track",
    "albumartist": "album artist",
    "playlistname": "playlist",
    "trackuri": "track uri, number uri",
    "artisturis": "artist uri",
    "tracknumber": "track number",
    "discnumber": "disc number",
    "duration": "duration, duration track",
    "durationms": "duration ms, duration ms track, duration ms number",
    "date": "date, date played",
    "time": "clock",
    "datetime": "clock date, clock played, clock date played",
    "year": "year, release year",
    "releasedate": "release, release date, album release date",
    "genre": "genre, artist genre",
    "addedat": "added, added date",
}
_KEY_OF = {frozenset(s.split()): key for key, sets in _KEYS.items() for s in sets.split(",")}


def in_english(key: str) -> str | None:
    """The usual key for a header's `field_key`, such as "artistname" for "nomsdelartiste"."""
    meanings = _meanings(key) if len(key) <= _LONGEST else None
    return _KEY_OF.get(meanings) or _KEY_OF.get(meanings - {"name"}) if meanings else None


@lru_cache(maxsize=4096)
def _meanings(key: str) -> frozenset[str] | None:
    """A key has no spaces, so each word that it may start with is tried, the longest first."""
    if not key:
        return frozenset()
    for end in range(len(key), 0, -1):
        if key[:end] in _MEANING and (rest := _meanings(key[end:])) is not None:
            return rest | {_MEANING[key[:end]]} - {""}
    return None
