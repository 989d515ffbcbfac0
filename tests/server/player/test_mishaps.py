"""Through delays, outages, reloads and a second tab, the music goes on and the record is true."""

from playwright.sync_api import expect

from tests.server.player.music import SECONDS
from tests.server.player.pages import (
    deeds,
    hear,
    queue,
    race_to_the_end,
    set_conditions,
    soundings,
    stored,
    title_in,
    wait_for,
)
from tests.waiting import until


def test_the_music_outlasts_an_outage_and_so_does_the_play(page, ann):
    ready, unloaded = map(title_in, queue(page)[:2])
    wait_for(page, "audio.buffered.length && audio.buffered.end(0) === audio.duration")
    wait_for(page, "document.getElementById('next-audio').readyState === 4")
    page.context.set_offline(True)
    set_conditions(page, speed=16)
    race_to_the_end(page)
    expect(page.locator("#title")).to_have_text(unloaded)
    expect(page.locator("#condition")).to_have_text("Reconnecting…")
    set_conditions(page, speed=0)
    page.context.set_offline(False)
    hear(page, 0)
    expect(page.locator("#title")).to_have_text(unloaded)
    assert deeds(page, ann) == [("played", "So What"), ("played", ready)]


def test_a_double_click_skips_once_even_if_the_answers_are_lost(page, ann):
    following = title_in(queue(page)[0])
    hear(page, 0)
    set_conditions(page, delay=250, deaf=True)
    page.get_by_label("Skip").dblclick()
    expect(page.locator("#condition")).to_have_text("Reconnecting…")
    set_conditions(page, deaf=False)
    assert deeds(page, ann) == [("skipped", "So What")]
    expect(page.locator("#title")).to_have_text(following)


def test_a_skip_as_the_track_ends_does_not_hit_the_next_and_seeking_is_no_play(page, ann):
    following = title_in(queue(page)[0])
    hear(page, 0)
    set_conditions(page, delay=250)
    page.locator("#audio").evaluate("audio => audio.onended = () => skip.click()")
    page.locator("#audio").evaluate("audio => audio.playbackRate = 1")
    page.get_by_label("Position").fill(str(SECONDS - 1))
    until(lambda: len(soundings(page)) == 2)
    hear(page, 0)
    expect(page.locator("#title")).to_have_text(following)
    (event,) = stored(page, ann)
    assert (event["kind"], event["title"]) == ("skipped", "So What")
    assert event["seconds"] < SECONDS / 2


def test_a_reload_plays_on_from_the_same_place_and_remembers_the_like(page, ann):
    hear(page, 0)
    page.get_by_label("Like").click()
    page.get_by_label("Position").fill("10")
    page.reload()
    hear(page, 10)
    assert page.locator("#audio").evaluate("audio => audio.played.start(0)") >= 10
    expect(page.get_by_label("Like")).to_have_attribute("aria-pressed", "true")
    assert deeds(page, ann) == [("liked", "So What")]
    page.get_by_label("Like").click()
    assert deeds(page, ann) == []


def test_a_second_tab_shows_the_same_music_and_can_take_it_over(page, visit, ann):
    hear(page, 0)
    other = visit(ann)
    expect(other.locator("#condition")).to_have_text("Playing elsewhere")
    following = title_in(queue(other)[0])
    other.get_by_role("button", name="Ban", exact=True).click()
    other.get_by_role("button", name="The artist Miles Davis").click()
    expect(page.locator("#title")).to_have_text(following)
    other.get_by_label("Play", exact=True).click()
    hear(other, 0)
    wait_for(page, "audio.paused")
    assert ("banned", "Miles Davis") in deeds(page, ann)


def test_a_ban_hits_the_track_that_its_dialog_was_opened_on(page, ann):
    following = title_in(queue(page)[0])
    hear(page, 0)
    page.get_by_role("button", name="Ban", exact=True).click()
    page.locator("#audio").evaluate("audio => audio.currentTime = audio.duration")
    expect(page.locator("#title")).to_have_text(following)
    page.get_by_role("button", name="The track So What").click()
    assert deeds(page, ann)[-1] == ("banned", "So What")
    expect(page.locator("#title")).to_have_text(following)


def test_a_file_that_fails_is_passed_over_with_its_cause_and_no_skip(page, ann):
    following, lost = ann.post("/player", json={}).json()["queue"][:2]
    refusal = {"status": 404, "json": {"detail": "its disk is not there"}}
    page.route(ann.origin + lost["audio_url"], lambda route: route.fulfill(**refusal))
    race_to_the_end(page)
    expect(page.locator("#title")).to_have_text(following["title"])
    hear(page, 0)
    race_to_the_end(page)
    cause = f"{lost['title']} cannot be played: its disk is not there."
    expect(page.locator("#toast")).to_contain_text(cause)
    hear(page, 0)
    assert deeds(page, ann) == [("played", "So What"), ("played", following["title"])]
