"""The first day, from the page alone."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from segue.connectors.related import listenbrainz
from segue.library.library import Library
from tests.audio_files import encode
from tests.connectors.standins.labs import Labs
from tests.server.player.music import tagged_tone
from tests.server.player.pages import hear, search, wait_for
from tests.server.test_manage import HISTORY, OPTION

SLOW = {"timeout": 120_000}
"""For an import and the fit that follows it."""


def history(name, artist, *times):
    rows = "".join(f"{time},{artist},Song {n}\n" for n, time in enumerate(times))
    return {"name": name, "mimeType": "", "buffer": f"played_at,artist,title\n{rows}".encode()}


def drop(page, *paths):
    """As from a file manager, which a script in the page cannot imitate."""
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    browser = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 30, "data": data})


def click(page, name):
    page.get_by_role("button", name=name).click()


@pytest.fixture
def first_visit(visit):
    def open_page(client):
        page = visit(client)
        page.on("dialog", lambda dialog: dialog.accept())
        expect(page.locator("#drop")).to_be_visible()
        return page

    return open_page


@pytest.fixture
def labs(monkeypatch):
    monkeypatch.setattr(listenbrainz, "PER_SECOND", 1e6)
    with Labs() as server:
        monkeypatch.setenv("SEGUE_RELATED_URL", server.address)
        yield server


def test_the_owner_scans_hears_rescans_fetches_and_undoes(
    first_visit, start_app, library_path, tmp_path, labs, require
):
    require(shutil.which("ffmpeg"), "ffmpeg")
    (music := tmp_path / "<b>Music").mkdir()
    for n in range(8):
        (music / f"{n}.wav").write_bytes(tagged_tone(f"Band {n}", "Hit", 0))
    labs.add_recording("Band 0", "Hit")
    labs.relate("Band 0", {"Band 1": 9})
    page = first_visit(start_app(Library(library_path))("owner"))

    click(page, "Choose your music folder")
    page.get_by_label("Folder on the server").fill(str(tmp_path / "none"))
    click(page, "Scan this folder")
    expect(page.locator("#folder-facts")).to_contain_text("no such file")
    page.get_by_label("Folder on the server").fill(str(tmp_path))
    page.keyboard.press("Enter")
    click(page, "<b>Music")
    expect(page.locator("#folder-facts")).to_contain_text("8 audio files")
    click(page, "Scan this folder")
    expect(page.locator("#uploads")).to_contain_text("8 tracks", **SLOW)
    click(page, "Play anything")
    hear(page, 0.2)

    encode(music / "Lossless.m4a", 40, "-c:a", "alac")
    page.get_by_role("tab", name="Add music").click()
    click(page, "Rescan")
    expect(page.locator("#uploads")).to_contain_text("1 new track", **SLOW)
    expect(page.locator("#imports")).to_contain_text("9 tracks")
    search(page, "lossless")
    expect(page.locator("#length")).to_have_text("0:40")
    page.get_by_label("Position").fill("20")
    wait_for(page, "audio.duration === 40 && audio.currentTime > 20.2")

    expect(page.locator("#advice")).to_contain_text("fetch related artists")
    assert not labs.requests
    click(page, "Fetch related artists")
    expect(page.locator("#imports")).to_contain_text("Related artists from ListenBrainz", **SLOW)
    click(page, f"Remove {music}")
    expect(page.locator("#imports")).not_to_contain_text("tracks", **SLOW)
    assert len(list(music.iterdir())) == 9


def test_a_dropped_folder_is_added_asks_and_explains_its_audio(first_visit, sign_in, tmp_path):
    (folder := tmp_path / "Für später" / "old").mkdir(parents=True)
    (folder.parent / "mix.m3u").write_text("#EXTINF:9,A - One\na.mp3\n#EXTINF:9,B - Two\nb.mp3\n")
    (folder / "heard.csv").write_text(HISTORY)
    for song in (folder / "a.mp3", tmp_path / "b.flac"):
        song.write_bytes(b"ID3")
    owner = sign_in("owner")
    page = first_visit(owner)
    drop(page, folder.parent, tmp_path / "b.flac")
    notes = page.locator("#uploads")
    expect(notes).to_contain_text("2 audio filesAudio is not uploaded")
    expect(notes).to_contain_text("1 playlist", **SLOW)
    assert not OPTION.search(notes.text_content())
    page.reload()
    click(page, "3 April 2024")
    expect(page.locator("#imports")).to_contain_text("später1 playlist and 2 history", **SLOW)
    assert {event["time"][:7] for event in owner.get("/events").json()["events"]} == {"2024-04"}


def test_uploads_outlast_a_reload_and_a_restart_and_renew_the_taste(first_visit, ann):
    page = first_visit(ann)
    files = [
        history("a.csv", "Miles Davis", "2020-01-15 12:00", "2021-01-15 12:00"),
        history("b.csv", "Toto", "2024-06-15 12:00"),
    ]
    page.route("**/imports?name=b.csv*", lambda route: route.abort())
    page.route("**/jobs/*", lambda route: route.abort())
    with page.expect_request("**/imports?name=b.csv*"):
        page.locator("#files").set_input_files(files)
    (job,) = ann.get("/jobs").json()["jobs"]
    page.unroute_all()
    # A server that has started again knows none of its old jobs.
    page.route(f"**/jobs/{job['id']}?*", lambda route: route.fulfill(status=404))
    page.reload()
    expect(page.locator("#uploads li")).to_have_count(2)
    page.get_by_role("tab", name="Taste").click()
    expect(page.locator(".legend li")).to_have_count(2, **SLOW)
    expect(page.locator("#taste")).to_contain_text("Jan 15, 2020")
    expect(page.locator("#uploads")).to_contain_text("a.csvIt has been added")
    expect(page.locator("#uploads")).not_to_contain_text("Not added")
    assert len(ann.get("/events").json()["events"]) == 3


def test_the_picker_takes_any_artist_keeps_its_picks_and_opens_again(first_visit, ann):
    page = first_visit(ann)
    picks = page.locator("#first-artists [aria-pressed=true]")
    for name in ("slayer", "nina simon"):
        page.get_by_label("Find an artist").fill(name)
        with page.expect_response("**/events?"):
            page.keyboard.press("Enter")
    page.reload()
    expect(picks).to_have_text(["Slayer", "Nina Simone"])
    click(page, "Start my radio")
    hear(page, 0.2)
    page.get_by_role("tab", name="Taste").click()
    click(page, "Pick artists")
    picks.first.click()
    click(page, "Done")
    expect(page.locator("#welcome")).to_be_hidden()
    expect(page.locator(".legend li")).to_have_text(["Nina Simone"])
    expect(page.locator("[data-owner]:visible")).to_have_count(0)


def test_a_listener_pastes_the_link_that_the_owner_made(first_visit, sign_in):
    page = first_visit(sign_in("owner"))
    click(page, "Listeners")
    page.get_by_label("New listener").fill("Bo")
    page.keyboard.press("Enter")
    link = page.get_by_label("Sign-in link for Bo").input_value()
    click(page, "Close")
    click(page, "Sign out")
    page.get_by_label("Link or token").fill(f"Here it is: <{link}>.")
    page.keyboard.press("Enter")
    expect(page.locator("#who")).to_have_text("Bo")

    later = page.context.new_page()
    later.goto(re.sub("token=.*", "token=0ld", link))
    expect(later.locator("#who")).to_have_text("Bo")
    expect(later.locator("#sign-in")).to_be_hidden()


def test_on_a_phone_a_typo_finds_the_track_and_its_title_shows(first_visit, ann):
    page = first_visit(ann)
    page.set_viewport_size({"width": 320, "height": 640})
    for typed, first in {
        "van halen panma": "trackPanama",
        "van halne": "artistVan Halen",
        "creedence clearwater revival fortunate": "trackFortunate Son",
    }.items():
        page.get_by_role("combobox").fill(typed)
        expect(page.get_by_role("option").first).to_contain_text(first)
    title = page.get_by_role("option").first.get_by_text("Fortunate Son")
    assert title.evaluate("(title) => title.scrollWidth <= title.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_it_can_be_installed(browser, sign_in, tmp_path):
    # A private window installs nothing, so this one has a profile.
    launch = browser.browser_type.launch_persistent_context
    with launch(tmp_path / "profile", executable_path=shutil.which("chromium")) as context:
        page = context.new_page()
        page.goto(sign_in().origin)
        found = context.new_cdp_session(page).send("Page.getInstallabilityErrors")
    assert found == {"installabilityErrors": []}
