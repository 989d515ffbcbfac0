"""The web player in a real browser, with generated audio."""

import re
import shutil
import struct

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from segue.formats.read import read_sources
from segue.library.demo import demo_plays
from segue.library.library import Library

SECONDS = 30
RATE = 8000
expect.set_options(timeout=30_000)


def tagged_tone(artist, title):
    def chunk(name, data):
        return name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)

    tone = (128 + 20 * np.sin(np.arange(SECONDS * RATE) / 3)).astype(np.uint8).tobytes()
    tags = chunk(b"IART", artist.encode() + b"\0") + chunk(b"INAM", title.encode() + b"\0")
    form = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, RATE, RATE, 1, 8))
    return chunk(b"RIFF", b"WAVE" + form + chunk(b"LIST", b"INFO" + tags) + chunk(b"data", tone))


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    """The demo corpus, of which the jazz is owned."""
    music = tmp_path_factory.mktemp("music")
    jazz = demo_plays().filter(genre="jazz").select("artist", "title").unique()
    for number, names in enumerate(jazz.iter_rows()):
        (music / f"{number}.wav").write_bytes(tagged_tone(*names))
    library = Library(tmp_path_factory.mktemp("stock"))
    library.import_demo()
    library.add(read_sources([music]))
    library.predictor()
    library.database.query("PRAGMA wal_checkpoint(TRUNCATE)")
    return library.path


@pytest.fixture(scope="module")
def browser(require):
    chromium = require(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a client's sign-in link. Script errors and calls to other sites fail the test."""
    context = browser.new_context()
    troubles = []

    def open_page(client):
        page = context.new_page()
        page.on("pageerror", troubles.append)
        page.on("request", lambda r: r.url.startswith(client.origin) or troubles.append(r.url))
        token = client.headers.get("Authorization", "").removeprefix("Bearer ")
        page.goto(client.origin + (f"/#token={token}" if token else ""))
        return page

    yield open_page
    context.close()
    assert troubles == []


@pytest.fixture
def page(visit, ann):
    page = visit(ann)
    search(page, "miles davis so what")
    expect(page.locator("#title")).to_have_text("So What")
    expect(page.locator("#queue li")).to_have_count(5)
    return page


def search(page, text):
    page.get_by_role("combobox").fill(text)
    page.keyboard.press("Enter")


def queue(page):
    return page.locator("#queue .name").all_text_contents()


def kinds(client):
    return [event["kind"] for event in client.get("/events").json()["events"]]


def test_audio_plays_seeks_and_runs_into_the_next_track(page, ann):
    expect(page.locator("#elapsed")).not_to_have_text("0:00")
    following = queue(page)[0]
    page.get_by_label("Position").fill(str(SECONDS - 1))
    expect(page.locator("#title")).to_have_text(following.split(" – ")[1])
    expect(page.get_by_label("Pause")).to_be_visible()
    assert kinds(ann) == ["played"] and "token" not in page.url


def test_a_skip_changes_the_queue(page, ann):
    before = queue(page)
    page.get_by_label("Skip").click()
    expect(page.locator("#title")).not_to_have_text("So What")
    expect(page.locator("#queue .fresh")).to_have_count(5)
    assert queue(page)[:4] != before[1:] and kinds(ann) == ["skipped"]


def test_the_keyboard_pauses_likes_and_bans(page, ann):
    expect(page.get_by_label("Pause")).to_be_visible()
    page.keyboard.press("Space")
    expect(page.get_by_label("Play", exact=True)).to_be_visible()
    page.keyboard.press("l")
    expect(page.get_by_label("Like")).to_have_attribute("aria-pressed", "true")
    for key in ("b", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#artist")).not_to_have_text("Miles Davis")
    page.get_by_role("tab", name="Taste").click()
    expect(page.get_by_label("Lift the ban of Miles Davis")).to_be_visible()
    assert kinds(ann) == ["banned", "liked"] and "Miles Davis" not in str(queue(page))


def test_a_click_on_a_neighbour_steers_the_walk(page):
    neighbour = page.get_by_role("group", name="track").get_by_role("button").nth(2)
    name = neighbour.text_content()
    neighbour.click()
    expect(page.locator("#station-name")).to_have_text(f"From {name.split(' – ')[1]}")
    assert queue(page)[0] == name
    expect(page.locator("#title")).to_have_text("So What")


def test_a_path_ends_on_its_track_and_can_be_saved(page):
    page.get_by_label("Only music I own").uncheck()
    page.keyboard.press("p")
    search(page, "slayer raining blood")
    expect(page.locator("#queue li").last).to_contain_text("Raining Blood")
    page.get_by_role("button", name="Save as a playlist").click()
    page.get_by_label("Name").fill("<b>Jazz to thrash</b>")
    page.keyboard.press("Enter")
    page.get_by_text("<b>Jazz to thrash</b> 11 tracks").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="M3U8").click()
    assert download.value.path().read_text().count("#EXTINF") == 11


def test_a_track_that_is_not_owned_can_be_started_and_is_shown_without_audio(page, ann):
    search(page, "toto africa")
    expect(page.locator("#title")).to_have_text("Africa")
    expect(page.get_by_role("link", name="Look it up")).to_have_attribute(
        "href", re.compile("Toto")
    )
    page.get_by_label("Next", exact=True).click()
    expect(page.locator("#title")).not_to_have_text("Africa")
    assert kinds(ann) == []


def test_a_file_that_fails_is_passed_over(page, ann):
    lost, following = queue(page)[:2]
    expect(page.locator("#elapsed")).not_to_have_text("0:00")
    page.route("**/audio?*", lambda route: route.fulfill(status=404), times=1)
    page.get_by_label("Position").fill(str(SECONDS - 1))
    expect(page.get_by_role("status")).to_have_text(f"{lost} cannot be played.")
    expect(page.locator("#title")).to_have_text(following.split(" – ")[1])
    assert kinds(ann) == ["played"]


def test_a_ban_of_the_stations_own_genre_moves_on(page):
    page.get_by_label("Only music I own").uncheck()
    search(page, "jazz")
    expect(page.locator("#station-name")).to_have_text("jazz radio")
    page.get_by_role("button", name="Ban", exact=True).click()
    page.get_by_role("button", name="The genre jazz").click()
    expect(page.get_by_text("No audio for this track.")).to_be_visible()
    expect(page.locator("#queue .name")).to_have_count(5)


def test_a_reload_goes_on_where_it_was(page):
    before = queue(page)
    page.reload()
    expect(page.locator("#title")).to_have_text("So What")
    assert queue(page) == before


def test_a_skip_that_fails_says_why_and_can_be_repeated(page):
    page.context.set_offline(True)
    page.get_by_label("Skip").click()
    expect(page.get_by_role("status")).to_have_text("The server cannot be reached.")
    page.context.set_offline(False)
    page.get_by_label("Skip").click()
    expect(page.locator("#title")).not_to_have_text("So What")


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
