"""A listener who does anything at any time, in two tabs, over a bad connection."""

import os
import random
import time
from itertools import groupby

import pytest
from playwright.sync_api import expect

from tests.server.player.music import OWNED, SECONDS
from tests.server.player.pages import set_conditions, soundings, stored, wait_for
from tests.waiting import until

ACTIONS = 300
SEED = int(os.environ.get("SEGUE_PLAYER_SEED", 1))
SPEED = 16
NOTICE_MILLISECONDS = 1500
"""For one tab to hear of another's ban, on a busy machine."""

# Each runs in one go, so what it reads is what the page showed when it pressed.
SKIP = """async () => {
  const track = document.title, time = Date.now();
  document.getElementById("skip").click();
  for (let turn = 0; turn < 5; turn++) await null;
  return document.title !== track && { track, time };
}"""
BAN = """(choice) => {
  if (document.getElementById("ban").disabled) return null;
  document.getElementById("ban").click();
  const track = document.title;
  document.querySelectorAll("#ban-choices button")[choice].click();
  return { subject: choice ? "artist" : "track", track, time: Date.now() };
}"""
SLIDE = """([id, share]) => {
  const slider = document.getElementById(id);
  slider.value = share * slider.max;
  for (const event of ["input", "change"]) slider.dispatchEvent(new Event(event));
}"""
PRESS = "([all, n]) => { const b = document.querySelectorAll(all); b[n % b.length]?.click() }"
RADIO = "import('./js/radio.js')"


class Fidget:
    def __init__(self, pages):
        self.pages, self.page, self.rng = pages, pages[0], random.Random(SEED)
        self.skips, self.bans, self.offline = [], [], False

    def act(self):
        weights = {
            self.listen: 30,
            self.skip: 8,
            self.like: 5,
            self.ban: 3,
            self.seek: 4,
            self.pause_briefly: 3,
            self.adventure: 3,
            self.walk: 4,
            self.start_genre: 2,
            self.change_tab: 4,
            self.change_delay: 4,
            self.cut_or_mend: 5,
            self.reload: 1,
        }
        self.rng.choices(list(weights), list(weights.values()))[0]()

    def press(self, selector):
        self.page.evaluate(PRESS, [selector, self.rng.randrange(12)])

    def listen(self):
        time.sleep(self.rng.uniform(0, 0.4))

    def skip(self):
        self.skips += filter(None, [self.page.evaluate(SKIP)])

    def like(self):
        self.press("#like")

    def ban(self):
        self.bans += filter(None, [self.page.evaluate(BAN, self.rng.randrange(2))])

    def seek(self):
        self.page.evaluate(SLIDE, ["seek", self.rng.choice([self.rng.random(), 1])])

    def pause_briefly(self):
        self.press("#play[aria-label=Pause]")
        self.listen()
        self.press("#play[aria-label=Play]")

    def adventure(self):
        self.page.evaluate(SLIDE, ["adventure", self.rng.random()])

    def walk(self):
        self.press("#walk [aria-label=genre] button")

    def start_genre(self):
        genre = self.rng.choice([*OWNED, "metal"])
        self.page.evaluate(f"name => {RADIO}.then((r) => void r.startFrom.genre(name))", genre)

    def change_tab(self):
        self.page = self.rng.choice(self.pages)

    def change_delay(self):
        delay, deaf = self.rng.choice([0, 250, 600]), self.rng.random() < 0.2
        set_conditions(self.page, delay=delay, deaf=deaf)

    def cut_or_mend(self):
        self.offline = not self.offline and self.rng.random() < 0.5
        self.page.context.set_offline(self.offline)

    def mend(self):
        self.offline = False
        self.page.context.set_offline(False)
        set_conditions(self.page, deaf=False)

    def reload(self):
        self.mend()
        self.page.reload()
        expect(self.page.locator("#deck")).to_be_visible()


def listens_in(records, client):
    """A reload or a change of tab splits a listen, so neighbours of one track are joined."""
    listens = []
    sounded = [r for r in records if any(end > start for start, end in r["played"])]
    for track_id, group in groupby(sounded, lambda record: record["track_id"]):
        parts, track = list(group), client.get("/track", params={"track_id": track_id}).json()
        stretches = [stretch for part in parts for stretch in part["played"]]
        ticks = {t for start, end in stretches for t in range(round(start * 200), round(end * 200))}
        listens.append(
            track
            | {
                "label": f"{track['artist']} – {track['title']} · Segue",
                "seconds": len(ticks) / 200,
                "began": parts[0]["began"],
                "last": max(part.get("last", 0) for part in parts),
                "ended": any("ended" in part for part in parts),
            }
        )
    return listens


def event_for(listen, skipped):
    """The rule of the manual."""
    if listen["seconds"] >= SECONDS * (0.9 if skipped else 0.5):
        return "played"
    return "skipped" if skipped or listen["ended"] else None


def test_after_hundreds_of_actions_the_record_is_true_and_the_music_goes_on(page, visit, ann):
    other = visit(ann)
    expect(other.locator("#deck")).to_be_visible()
    set_conditions(page, speed=SPEED)
    fidget = Fidget([page, other])
    for _ in range(ACTIONS):
        fidget.act()
    fidget.mend()

    # With no further help, a new track begins and sounds.
    calm = page.evaluate("Date.now()")
    stored(page, ann)
    until(lambda: any(r["began"] > calm and r.get("last") for r in soundings(page)))
    set_conditions(page, speed=0, delay=0)
    for tab in fidget.pages:
        tab.evaluate(f"{RADIO}.then((r) => r.pause())")
        wait_for(tab, "audio.paused")
    events = [e for e in stored(page, ann) if e["kind"] in ("played", "skipped")]
    listens = listens_in(soundings(page), ann)
    if listens[-1]["label"] == page.title():
        listens.pop()  # It is not over yet.

    expected = []
    for listen, following in zip(listens, [*listens[1:], {"began": float("inf")}], strict=True):
        pressed = (skip["time"] for skip in fidget.skips if skip["track"] == listen["label"])
        skipped = any(listen["began"] <= time <= following["began"] for time in pressed)
        if kind := event_for(listen, skipped):
            expected.append((kind, listen["title"], pytest.approx(listen["seconds"], abs=0.5)))
    assert [(e["kind"], e["title"], e["seconds"]) for e in events] == expected
    assert {kind for kind, *_ in expected} == {"played", "skipped"} and fidget.bans

    assert len(ann.get("/bans").json()["events"]) == len(fidget.bans)
    for ban in fidget.bans:
        name = ban["track"] if ban["subject"] == "track" else ban["track"].split(" – ")[0]
        hit = [listen for listen in listens if name in (listen["label"], listen["artist"])]
        assert all(listen["last"] < ban["time"] + NOTICE_MILLISECONDS for listen in hit), name
    print(f"{len(listens)} listens, {len(events)} events, {len(fidget.bans)} bans")
