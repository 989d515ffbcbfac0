"""Keys that say when two names mean the same artist, recording or song.

Derived track ids are hashes of these keys, and users keep those ids: a change to a key is a change
of the stored format.
"""

from collections.abc import Callable
from hashlib import blake2b

import polars as pl

ARTIST_SEPARATOR = "; "
"""Joins the names in the column `artists`, which a source fills when it lists them one by one."""

DERIVED_ID = r"^t[0-9a-f]{16}$"

# Letters that Unicode does not decompose into a base letter and an accent.
_LETTERS = {
    "ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i",
    "ς": "σ",
}  # fmt: skip
_SIGNS = {
    "&": " and ", " + ": " and ", "$": "s", "'": "", "’": "", "‘": "", "`": "", "ʼ": "",
    **{f"{note}#": f"{note}♯" for note in "abcdefg"},
}  # fmt: skip
_BEYOND_ASCII = r"[^\x00-\x7f]"
_NOBODY = ["-", "?", "unknownartist", "variousartists"]

# The bare "feat" must not cut the band Little Feat in two.
_CREDIT_GUESTS = (
    r"(?i)^((?:little feat|.)+?)(?:(?:\s+|\s*[(\[{])(?:feat\.|ft\.|w/|(?:feat|ft|featuring)\s)"
    r"\s*(.+?)[)\]}]?)?$"
)
_MENTIONS_GUEST = r"(?i)feat|ft[. ]|w/|[(\[{]with "
# "(with X)" names a guest, but "(With You)" and "50 Ft. Queenie" are titles.
_TITLE_GUESTS = (
    r"(?i)\s*[(\[{]\s*(?:feat\.|ft\.|w/|(?:feat|ft|featuring|(?-i:with))\s)"
    r"\s*([^()\[\]{}]+)[)\]}]?"
    r"|\s+(?:feat\.|featuring\s|(?-i:ft\.))\s*([^()\[\]{}]+?)(\s-\s|[(\[{)\]}]|$)"
)
_SAME_RECORDING = (
    r"(?i)(?:[(\[{;/,]|\s[-–—]\s)\s*(?:(?:\d{4}\s+(?:-\s+)?)?(?:digital(?:ly)?\s+)?"
    r"re-?master(?:ed)?(?:\s+(?:in\s+)?\d{4})?(?:\s+(?:version|edition))?(?:\s+\d{4})?"
    r"|(?:(?:explicit\s+)?(?:album|lp)\s+version|explicit(?:\s+version)?|bonus\s+track)"
    r"\s*(?:[)\]}]|$))"
)
_VERSIONS = (
    "live|(?:re-?)?mix(?:ed)?|rmx|edit|version|acoustic|unplugged|demo|instrumental|mono|stereo|dub|"
    r"take \d+|sessions?|rework|extended|a ?cappella|re-?recorded|sped up|slowed|"
    "recorded (?:at|in|on|for)|(?:in|en) concert|en public|(?:en|ao|dal) vivo|(?:en )?directo|"
    "em direto|na żywo|ac[uú]stic[oa]|acoustique|akusti(?:k|sch)|versi[oó]n|versione|versão|"
    "remezcla|live(?:version|aufnahme)|rehearsal|outtake|alternate|bootleg|karaoke"
)
# ASCII has no word boundary to offer for these.
_VERSIONS_IN_OTHER_SCRIPTS = (
    "ライ[ブヴ]|リミックス|バージョン|现场|現場|演唱会|演唱會|라이브|리믹스|"
    "концерт|вживую|наживо|ремикс|версия|акустика|ζωντανά|canlı|živě|élő"
)
_PLACES = "at|in|from|on|en|a|à|au|aus|im"
_PLAIN_LIVE = rf"(?i)[\s,/:]+live(?:\s+(?:(?:{_PLACES})\s.*|version|'?\d+))?\s*$"
_TO_LIVE = r"(?i)(?:^|\s)(?:to|i|we|you|they|and|long|let|me|us|can|will|gonna|wanna)\s+live\b"
_MOVEMENTS = (
    "allegro|allegretto|adagio|adagietto|andante|andantino|largo|larghetto|lento|grave|moderato|"
    "presto|prestissimo|vivace|scherzo|rondo|menuett?o?|minuet(?:to)?|trio|finale|aria|arioso|"
    "recitativ[eo]?|chorale?|chorus|fug(?:a|ue)|prelud(?:e|io)|ouverture|overture|sinfonia|gigue|"
    "allemande|courante|sarabande|gavotte|bourree|air|variation|kyrie|gloria in excelsis|sanctus"
)
_MANNERS = (
    "ma|non|troppo|tanto|molto|assai|con|brio|moto|fuoco|spirito|un|poco|piu|e|ed|di|tempo|"
    "cantabile|sostenuto|maestoso|grazioso|espressivo|agitato|spiritoso|appassionato|attacca"
)
_PARTS = (
    "intro(?:duction|duccion|duzione)?|outro|interlude|interludio|intermezzo|intermission|skit|"
    "prologue|epilogue|reprise|instrumental|improvisation|theme|main titles?|end credits|applause|"
    "silence|untitled|unknown|no title|sans titre|ohne titel|sin titulo|senza titolo|無題|"
    "без названия|(?:(?:audio|hidden|bonus|unknown|untitled) ?)?(?:track|title)|piste|pista|titel|"
    "traccia|faixa|spur|трек|дорожка|トラック|chapter|episode|part|movement|side [a-d]"
)
_NUMERAL = r"(?:no )?(?:\d+|[ivx]+)"
_STOCK_TITLE = (
    rf"^(?:0\d+|\d|(?:{_NUMERAL} )?(?:(?:{_PARTS})(?: ?\d+| {_NUMERAL})?"
    rf"|(?:tempo di )?(?:{_MOVEMENTS})(?: (?:{_MOVEMENTS}|{_MANNERS}|{_NUMERAL}))*))$"
)
_EDITIONS = (
    r"deluxe|edition|re-?master(?:ed)?|expanded|anniversary|bonus|explicit|(?:dis[ck]|cd) ?\d+"
)


def tidy(text: pl.Expr) -> pl.Expr:
    """As written, but trimmed and in NFC; null if nothing is left."""
    trimmed = text.cast(pl.String).str.strip_chars()
    return _mended(trimmed, _BEYOND_ASCII, lambda t: t.str.normalize("NFC")).replace("", None)


def name_key(name: pl.Expr) -> pl.Expr:
    """Without case or accents. Marks that make another letter, as in kana or Cyrillic, stay."""

    def unaccented(names: pl.Series) -> pl.Series:
        return (
            names.str.replace_all("´", "'", literal=True)
            .str.normalize("NFKD")
            .str.to_lowercase()
            .str.replace_all(r"([a-zα-ω])[\u0300-\u036f]+|\p{Cf}", "$1")
            .str.replace_many(_LETTERS)
        )

    folded = _mended(name, _BEYOND_ASCII, unaccented).str.to_lowercase()
    return folded.str.strip_chars().replace("", None)


def words(name: pl.Expr) -> pl.Expr:
    """The words of a name, without punctuation, unless it is nothing else, like "!!!"."""

    def spaced(names: pl.Series) -> pl.Series:
        return names.str.replace_many(_SIGNS).str.replace_all(r"[\p{P}\s]+", " ").str.strip_chars()

    return _mended(name_key(name), r"[^a-z0-9 ]|  ", spaced)


def compact(spaced: pl.Expr) -> pl.Expr:
    """Words run together, so that "AC/DC" is "ACDC". Numbers stay apart: "1.1" is not "11"."""
    gap = r"([0-9]) ([0-9])"
    # Twice, as matches cannot overlap and one digit may have a gap on each side.
    dotted = _mended(
        spaced, gap, lambda t: t.str.replace_all(gap, "$1.$2").str.replace_all(gap, "$1.$2")
    )
    return dotted.str.replace_all(" ", "", literal=True)


def artist_key(name: pl.Expr) -> pl.Expr:
    """One key for "The Mamas & The Papas" and "Mamas and Papas"; null for a placeholder."""
    bare = words(name).str.replace_all(r"^the | (?:and the|and|the) | the$", " ")
    return compact(bare).replace(_NOBODY, None)


def main_credit(artist: pl.Expr) -> pl.Expr:
    """The credit without its guests."""
    return _where(artist, _MENTIONS_GUEST).str.extract(_CREDIT_GUESTS, 1).fill_null(artist)


def credit_guests(artist: pl.Expr) -> pl.Expr:
    return _where(artist, _MENTIONS_GUEST).str.extract(_CREDIT_GUESTS, 2)


def title_guests(title: pl.Expr) -> pl.Expr:
    mention = _where(title, _MENTIONS_GUEST)
    return pl.coalesce(mention.str.extract(_TITLE_GUESTS, group) for group in (1, 2))


def title_key(title: pl.Expr) -> pl.Expr:
    """One key for a recording and its remasters, whoever is named as a guest."""
    return compact(words(_without(title, _TITLE_GUESTS + "|" + _SAME_RECORDING, " $3")))


def song_key(title: pl.Expr) -> pl.Expr:
    """One key for every version of a song."""
    version = f"(?:{_VERSIONS}|{_VERSIONS_IN_OTHER_SCRIPTS})"
    after_colon = rf":\s(?:[^\s]+\s)?{version}(?:\s(?:{_PLACES})\s.*)?$"
    remark = _remark(_VERSIONS, _VERSIONS_IN_OTHER_SCRIPTS)
    unmarked = _without(title, f"{remark}|{after_colon}", " ")

    def without_live(titles: pl.Series) -> pl.Series:
        return titles.zip_with(titles.str.contains(_TO_LIVE), titles.str.replace(_PLAIN_LIVE, ""))

    return title_key(_mended(unmarked, _PLAIN_LIVE, without_live))


def is_stock(title: pl.Expr) -> pl.Expr:
    """Whether one artist may well give the title to many pieces: "Intro", "Allegro", "Track 1"."""
    bare = _without(title, _TITLE_GUESTS + "|" + _SAME_RECORDING, " $3")
    return words(bare).str.contains(_STOCK_TITLE).fill_null(False)


def album_key(album: pl.Expr) -> pl.Expr:
    """One key for every edition and disc of a release."""
    return compact(words(_without(album, _remark(_EDITIONS), " ")))


def recording_key(artist: pl.Expr, title: pl.Expr) -> pl.Expr:
    """Null without a title."""
    return artist_key(main_credit(artist)).fill_null("") + "/" + title_key(title)


def derived_id(artist: pl.Expr, title: pl.Expr) -> pl.Expr:
    """The id of a track that was given none; null without a title."""
    return recording_key(artist, title).map_batches(id_of_key, pl.String, is_elementwise=True)


def id_of_key(keys: pl.Series) -> pl.Series:
    # Polars' own hash changes between releases. The letter keeps spreadsheets from seeing a number.
    ids = [key and "t" + blake2b(key.encode(), digest_size=8).hexdigest() for key in keys.to_list()]
    return pl.Series(keys.name, ids, pl.String)


def _remark(vocabulary: str, unbounded: str | None = None) -> str:
    """A bracket, or what follows a dash, that holds one of these words."""
    word = rf"(?-u:\b)(?:{vocabulary})(?-u:\b)"
    word = f"(?:{word}|{unbounded})" if unbounded else word
    inside = r"[^()\[\]{}（）【】]*"
    return rf"(?i)[(\[{{（【]{inside}{word}{inside}[)\]}}）】]?|\s[-–—]\s[^-–—]*{word}.*"


def _without(text: pl.Expr, pattern: str, replacement: str) -> pl.Expr:
    return _mended(text, pattern, lambda texts: texts.str.replace_all(pattern, replacement))


def _mended(text: pl.Expr, pattern: str, mend: Callable[[pl.Series], pl.Series]) -> pl.Expr:
    """Mend the few texts that have the pattern, unless that would leave one blank."""

    def batch(texts: pl.Series) -> pl.Series:
        rows = texts.str.contains(pattern).arg_true()
        if rows.is_empty():
            return texts
        mended = mend(texts.gather(rows))
        left = mended.str.strip_chars() != ""
        return texts.clone().scatter(rows.filter(left), mended.filter(left))

    # As a batch, because an expression would work out `text` again at each mention.
    return text.map_batches(batch, pl.String, is_elementwise=True)


def _where(text: pl.Expr, pattern: str) -> pl.Expr:
    """Null where the pattern is absent. Testing for one is far cheaper than capturing with it."""
    return pl.when(text.str.contains(pattern)).then(text)
