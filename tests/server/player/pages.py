"""Driving the player's page, and reading what it has sounded and stored."""

import json
from pathlib import Path

from tests.waiting import until

SPY = Path(__file__).with_name("spy.js")


def search(page, text):
    page.get_by_role("combobox").fill(text)
    page.keyboard.press("Enter")


def queue(page):
    return page.locator("#queue .name").all_text_contents()


def title_in(label):
    return label.split(" – ")[1]


def set_conditions(page, **settings):
    """For all tabs: a `speed` (0 is a crawl), a `delay` in milliseconds, and being `deaf`."""
    for name, value in settings.items():
        page.evaluate("([name, value]) => localStorage[`set ${name}`] = +value", [name, value])


def race_to_the_end(page):
    # Chromium stalls on so great a change of speed, unless a seek comes with it.
    page.locator("#audio").evaluate("audio => { audio.playbackRate = 16; audio.currentTime = 0 }")


def wait_for(page, condition):
    until(lambda: page.evaluate(f"const audio = document.getElementById('audio'); {condition}"))


def hear(page, seconds):
    """Wait until so much of the track has sounded, and more than would be rounded to nothing."""
    seconds = max(seconds, 0.03)
    wait_for(page, f"audio.played.length && audio.played.end(0) > {seconds} && !audio.paused")


def soundings(page):
    """Each time that an element began on a track, in any tab, oldest first."""
    stored = page.evaluate("Object.entries(localStorage)")
    records = [json.loads(text) for key, text in stored if key.startswith("spy ")]
    return sorted(records, key=lambda record: record["began"])


def stored(page, client):
    """The listener's events, oldest first, once all that was done before now has arrived."""
    waiting = "Object.keys(localStorage).filter((key) => key.startsWith('segue '))"
    keys = set(page.evaluate(waiting))
    until(lambda: keys.isdisjoint(page.evaluate(waiting)))
    return client.get("/events", params={"limit": 1000}).json()["events"][::-1]


def deeds(page, client):
    return [(event["kind"], event["title"] or event["artist"]) for event in stored(page, client)]
