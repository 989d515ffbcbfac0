"""The web player's controls in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from segue.library.library import Library
from tests.server.player.music import JAZZ_GAIN, SECONDS
from tests.server.player.pages import (
    deeds,
    hear,
    queue,
    race_to_the_end,
    search,
    soundings,
    title_in,
    wait_for,
)


def test_a_track_has_its_cover_and_level_and_runs_into_one_that_is_ready(page, ann):
    following = queue(page)[0]
    wait_for(page, "document.querySelector('#cover img').naturalWidth")
    wait_for(page, "document.getElementById('next-audio').readyState === 4")
    volume = page.locator("#audio").evaluate("audio => audio.volume")
    assert volume == pytest.approx(10 ** (JAZZ_GAIN / 20))
    race_to_the_end(page)
    expect(page.locator("#title")).to_have_text(title_in(following))
    hear(page, 0)
    assert deeds(page, ann) == [("played", "So What")] and "token" not in page.url
    assert soundings(page)[0]["played"] == [[0, SECONDS]]


def test_the_keyboard_pauses_after_a_click_likes_and_bans(page, ann):
    hear(page, 0)
    artist, title = queue(page)[0].split(" – ")
    page.get_by_label("Skip").click()
    page.keyboard.press("Space")
    expect(page.get_by_label("Play", exact=True)).to_be_visible()
    for key in ("l", "b", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#title")).not_to_have_text(title)
    page.get_by_role("tab", name="Taste").click()
    expect(page.get_by_label(f"Lift the ban of {artist}")).to_be_visible()
    assert deeds(page, ann) == [("skipped", "So What"), ("liked", title), ("banned", artist)]


def test_a_neighbour_steers_the_walk_and_keeps_the_focus(page):
    neighbour = page.get_by_role("group", name="track").get_by_role("button").nth(2)
    name = neighbour.text_content()
    neighbour.click()
    expect(page.locator("#station-name")).to_have_text(f"From {title_in(name)}")
    assert queue(page)[0] == name
    expect(page.locator("#title")).to_have_text("So What")
    page.keyboard.press("n")
    expect(page.locator("#walk .here").last).to_have_text(title_in(name))
    expect(neighbour).to_be_focused()


def test_the_listener_chooses_what_is_saved_of_a_path(page):
    hear(page, 0)
    page.get_by_label("Skip").click()
    page.get_by_label("Only music I own").uncheck()
    page.keyboard.press("p")
    search(page, "slayer raining blood")
    expect(page.locator("#queue li").last).to_contain_text("Raining Blood")
    page.get_by_role("button", name="Save as a playlist").click()
    expect(page.get_by_label("Miles Davis – So What")).not_to_be_checked()
    expect(page.locator("#save-size")).to_have_text("1 track")
    page.get_by_role("checkbox", name="Up next").check()
    page.get_by_label("Name", exact=True).fill("<b>Jazz to thrash</b>")
    page.keyboard.press("Enter")
    page.get_by_text("<b>Jazz to thrash</b> 11 tracks").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="M3U8").click()
    assert download.value.path().read_text().count("#EXTINF") == 11


def test_a_track_that_is_not_owned_only_steers_until_the_box_is_unticked(page, ann):
    search(page, "toto africa")
    expect(page.locator("#toast")).to_contain_text("not among the music that you own")
    expect(page.locator("#station-name")).to_contain_text("Music like Toto")
    page.get_by_label("Only music I own").uncheck()
    search(page, "toto africa")
    expect(page.locator("#title")).to_have_text("Africa")
    link = page.get_by_role("link", name="Look it up")
    expect(link).to_have_attribute("href", re.compile("Toto"))
    page.get_by_label("Next", exact=True).click()
    expect(page.locator("#title")).not_to_have_text("Africa")
    assert "Africa" not in str(deeds(page, ann))


def test_on_a_phone_the_controls_stay_put(page):
    page.set_viewport_size({"width": 360, "height": 740})
    before = page.get_by_label("Skip").bounding_box()
    for part in ("#title", "#artist", "#reason", "#station-name"):
        page.locator(part).evaluate("node => node.textContent = 'A very long name '.repeat(20)")
    assert page.get_by_label("Skip").bounding_box() == before


def test_a_new_listener_gets_nothing_of_the_last_ones(page, visit, sign_in, ann):
    hear(page, 0)
    bo = sign_in("bo")
    other = visit(bo)
    expect(other.locator("#who")).to_have_text("bo")
    expect(page.locator("#who")).to_have_text("bo")
    expect(page.locator("#deck")).to_be_hidden()
    assert bo.get("/stations").json()["stations"] == []
    search(page, "miles davis so what")
    hear(page, 0)
    other.get_by_role("button", name="Sign out").click()
    expect(page.locator("#sign-in")).to_be_visible()
    wait_for(page, "audio.paused && !document.getElementById('token').value")


def test_a_few_artists_make_a_first_station(visit, ann):
    page = visit(ann)
    page.get_by_role("button", name="My radio", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("Pick a few artists")
    page.locator("#first-artists button").first.click()
    page.get_by_role("button", name="Start my radio").click()
    expect(page.locator("#station-name")).to_have_text("My radio")
    page.get_by_role("tab", name="Taste").click()
    expect(page.locator(".stream path")).to_have_count(1)


def test_first_run_from_a_dropped_export_whose_names_stay_text(visit, start_app, library_path):
    page = visit(start_app(Library(library_path))("owner"))
    hostile = "<img src=x onerror=document.title=1>"
    rows = "".join(f"mix,{hostile} {n},Song {n}\n" for n in range(12))
    export = {
        "name": "mix.csv",
        "mimeType": "",
        "buffer": f"playlist,artist,title\n{rows}".encode(),
    }
    expect(page.get_by_text("There is no music here yet")).to_be_visible()
    page.locator("#files").set_input_files(export)
    page.get_by_role("button", name=f"{hostile} 3").click()
    page.get_by_role("button", name="Start my radio").click()
    expect(page.locator("#artist")).to_contain_text(hostile)
    expect(page.locator("#walk")).to_contain_text(hostile)
    assert page.locator("main img").count() == 0


def test_without_a_link_it_asks_for_a_token(visit, sign_in, library):
    page = visit(sign_in())
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("token")
    page.get_by_label("Token").fill(library.listeners.add("bo"))
    page.keyboard.press("Enter")
    expect(page.locator("#who")).to_have_text("bo")


def test_a_history_of_other_music_is_not_asked_for_again(visit, ann, library, tmp_path):
    history = tmp_path / "scrobbles.csv"
    history.write_text("time,artist,title\n2026-12-01T10:00:00Z,Nobody Here,Elsewhere\n")
    library.import_([history], "ann")
    page = visit(ann)
    expect(page.locator("#welcome-text")).to_contain_text("None of the artists in your history")
    page.get_by_role("button", name="My radio", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("None of the artists in your history")
