from datetime import UTC, date, datetime

import polars as pl
import pytest

from segue.core.errors import InputError
from segue.formats.parsing.times import parse_times


def times(*texts, **options):
    return parse_times(pl.Series(texts), **options).utc.to_list()


def days(*texts, **options):
    return [time and time.date() for time in times(*texts, **options)]


@pytest.mark.parametrize(
    "text",
    [
        *("2021-03-14T15:09:00Z", "2021-03-14 16:09:00+01:00", "2021-03-14 15:09", "1615734540"),
        *("1615734540000", "1,615,734,540", "44269.63125", "44269,63125", "202103141509"),
        *("20210314T150900Z", "2021/03/14 15:09 UTC", "2021-03-14_15-09-00", "2021.03.14 15.09"),
        *("14/03/2021 15:09", "3/14/21 3:09 PM", "14.03.2021 15.09.00", "14.3.2021 klo 15.09"),
        *("14/03/2021 15h09", "15:09 14/03/2021", "14/3/2021, 3:09\u202fp.\u00a0m."),
        *("Mar 14, 2021 3:09 PM", "14 March 2021, 15:09", "March 14th 2021, 3:09pm"),
        *("03/14/2021 11:09:00 AM EDT", "Sun Mar 14 16:09:00 CET 2021", "14-Mar-21 15:09"),
        "Sun Mar 14 2021 16:09:00 GMT+0100 (Central European Standard Time)",
        *("14. März 2021 um 15:09 Uhr", "dimanche 14 mars 2021 à 15:09", "14 марта 2021 г., 15:09"),
        *("2021年3月14日 15時09分", "2021. 3. 14. 오후 3:09", "2021/3/14 下午3:09:00"),
    ],
)
def test_times_in_any_spelling(text):
    assert times(text) == [datetime(2021, 3, 14, 15, 9, tzinfo=UTC)]


@pytest.mark.parametrize(
    "text",
    ["15.09.00.123", "1 615 73 45 40", "14/03/2021 3:09 nachm", "14/03/2021 15:69", "March 2021"],
)
def test_what_is_no_time_is_not_made_one(text):
    assert times(text) == [None]


def test_noon_and_midnight():
    found = times("2021-03-14 12:05 AM", "2021-03-14 12:05 PM", "2021-03-13 24:05")
    assert [(time.day, time.hour) for time in found] == [(14, 0), (14, 12), (14, 0)]


def test_the_given_zone_says_what_its_own_abbreviation_means():
    assert times("2021-01-14 20:00 CST")[0].hour == 2
    assert times("2021-01-14 20:00 CST", zone="Asia/Shanghai")[0].hour == 12


def test_the_column_shows_the_order_of_day_and_month():
    assert days("01/02/2024", "13/02/2024")[0] == date(2024, 2, 1)
    assert days("01/02/2024", "01/13/2024")[0] == date(2024, 1, 2)
    assert days("01.02.2024") == [date(2024, 2, 1)]
    assert days("01/02/2024", pattern="%m/%d/%Y %H:%M") == [date(2024, 1, 2)]


@pytest.mark.parametrize(
    ("texts", "meanings"),
    [
        (["01/02/2024"], {"1 February 2024", "2 January 2024"}),
        (["13/01/2024", "01/13/2024", "01/02/2024"], {"1 February 2024", "2 January 2024"}),
        (["24-03-13", "24-03-14"], {"24 March 2013", "13 March 2024"}),
    ],
)
def test_an_open_order_is_a_question_whose_answers_mean_what_they_say(texts, meanings):
    with pytest.raises(InputError, match="--date-format") as caught:
        times(*texts)
    question = caught.value.question
    assert question.option == "date_format"
    assert "--" not in question.text
    assert {choice.label for choice in question.choices} == meanings
    for label, value in question.choices:
        assert label in [f"{d.day} {d:%B %Y}" for d in days(*texts, pattern=value) if d]
