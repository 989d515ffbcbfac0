"""A known log, written in random locales, encodings and layouts, comes back or says why not."""

import csv
import io
import random
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pytest

from segue.formats.options import ReadOptions
from segue.formats.read import read_upload
from segue.formats.reading import Failure


class Locale(NamedTuple):
    header: str
    """Date, time, artist, title."""
    days: list[str]
    clocks: list[str]
    code_page: str
    words: str
    months: str = ""
    order: str = "day-first"


H24 = ["{t:%H:%M}", "{t:%H:%M:%S}"]
LOCALES = [
    Locale(
        "Date,Time,Artist Name,Song",
        ["{t.month}/{t.day}/{t.year}", "{t:%m/%d/%y}", "{month} {t.day}, {t.year}"],
        ["{t:%I:%M %p}", "{t:%I:%M:%S %p} GMT", "{hour}:{t:%M} {half}.m."],
        "cp1252",
        'café don’t river, 12" night we’re summer naïve',
        "January February March April May June July August September October November December",
        "month-first",
    ),
    Locale(
        "Datum,Uhrzeit,Künstler,Titel",
        ["{t:%d.%m.%Y}", "{t.day}. {month} {t.year}"],
        [*H24, "{t:%H.%M} Uhr"],
        "cp1252",
        "schön Grüße Mädchen über Straße Nacht; Träume für",
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    ),
    Locale(
        "Date,Heure,Artiste,Titre",
        ["{t:%d/%m/%Y}", "{t.day} {month} {t.year}"],
        [*H24, "{t:%Hh%M}"],
        "cp1252",
        "été fenêtre déjà garçon rivière l'école mère soleil",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    ),
    Locale(
        "Päivä,Aika,Esittäjä,Kappale",
        ["{t.day}.{t.month}.{t.year}"],
        ["{t.hour}.{t:%M}", "{t:%H.%M.%S}"],
        "cp1252",
        "kesä yö sydän tähti järvi päivä laulu metsä",
    ),
    Locale(
        "Data,Godzina,Wykonawca,Tytuł",
        ["{t:%d.%m.%Y}", "{t:%Y-%m-%d}"],
        H24,
        "cp1250",
        "miłość żółty śnieg dzień księżyc będzie łąka więcej",
    ),
    Locale(
        "Дата,Время,Исполнитель,Название",
        ["{t:%d.%m.%Y}", "{t.day} {month} {t.year} г."],
        H24,
        "cp1251",
        "ветер дорога ночь город песня зима солнце река",
        "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    ),
    Locale(
        "日付,時刻,アーティスト,曲名",
        ["{t:%Y/%m/%d}", "{t.year}年{t.month}月{t.day}日"],
        [*H24, "{t.hour}時{t:%M}分"],
        "cp932",
        "さくら 夏の空 ひかり ありがとう 夜明け メロディー 東京 こころ",
    ),
    Locale(
        "日期,时间,歌手,歌名",
        ["{t.year}/{t.month}/{t.day}", "{t.year}年{t.month}月{t.day}日"],
        [*H24, "{wu}午{hour}:{t:%M}"],
        "gb18030",
        "我们 月亮 春天 故乡 朋友 时间 大海 明天",
    ),
]


def known_log(rng, locale):
    time = datetime(2023, 1, 1, tzinfo=UTC) + timedelta(minutes=rng.randrange(10**6))
    plays = []
    for _ in range(rng.randrange(8, 40)):
        time += timedelta(minutes=rng.choice([3, 4, 5, 5, 600]))
        artist, title = (" ".join(rng.sample(locale.words.split(), 2)) for _ in range(2))
        plays.append((time, artist, title))
    return plays


def written(rng, locale, plays):
    day, clock = rng.choice(locale.days), rng.choice(locale.clocks)
    rows = []
    for t, artist, title in plays:
        parts = {"t": t, "hour": t.hour % 12 or 12, "half": "ap"[t.hour // 12]}
        parts |= {
            "wu": "上下"[t.hour // 12],
            "month": (locale.months.split() or [""] * 12)[t.month - 1],
        }
        rows.append([day.format(**parts), clock.format(**parts), artist, title])
    rng.choice([list.reverse, rng.shuffle, len])(rows)
    header = locale.header.split(",")
    if rng.random() < 0.5:
        header, rows = header[1:], [[f"{day} {clock}", *names] for day, clock, *names in rows]
    places = rng.sample(range(len(header)), len(header))
    rows = [[row[i] for i in places] for row in [header, *rows]]
    rows.insert(rng.randrange(2, len(rows)), rng.choice([[], rows[0]]))
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=rng.choice(",;\t"),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
    ).writerows([["Radio 7"], []] * rng.randrange(2) + rows)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", locale.code_page]))


@pytest.mark.parametrize("seed", range(120))
def test_a_log_comes_back_as_it_was_written(seed):
    rng = random.Random(seed)
    locale = LOCALES[seed % len(LOCALES)]
    plays = known_log(rng, locale)
    data = written(rng, locale, plays)

    options = {"history": True}
    (outcome,) = read_upload("log.csv", data, ReadOptions(**options))
    if isinstance(outcome, Failure):  # Only the order of day and month may be open.
        assert locale.order in [choice.value for choice in outcome.question.choices]
        options["date_format"] = locale.order
        (outcome,) = read_upload("log.csv", data, ReadOptions(**options))
    if any(note.startswith("read as MacRoman") for note in outcome.notes):
        # Windows-1252 with few accents can be mistaken for it, which is why the note is there.
        assert locale.code_page == "cp1252"
        (outcome,) = read_upload("log.csv", data, ReadOptions(**options, encoding="cp1252"))
    assert sorted(outcome.events["time", "artist", "title"].rows()) == plays
