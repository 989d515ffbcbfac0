"""A listener who does anything at any time, in two tabs, over a bad connection."""

import os
import random
import time
from math import ceil

import pytest
from playwright.sync_api import expect

from tests.server.player.music import OWNED, SECONDS
from tests.server.player.pages import set_conditions, soundings, stored, wait_for
from tests.waiting import until

ACTIONS = 300
SEED = int(os.environ.get("SEGUE_PLAYER_SEED", 1))
SPEED = 16
INAUDIBLE = 0.02
NOTICE_MILLISECONDS = 1500
"""For one tab to hear of another's ban, on a busy machine."""

# Each runs in one go, so what it reads is what the page showed when it pressed.
SKIP = """async () => {
  const { radio } = await import("./js/radio.js");
  const pick = radio.current?.pick;
  document.getElementById("skip").click();
  for (let turn = 0; turn < 5; turn++) await null;
  return radio.current?.pick !== pick && pick;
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
    """By pick. A reload, an outage or a change of tab splits a listen into several records."""
    listens = {}
    for pick in {record["pick"] for record in records}:
        parts = [record for record in records if record["pick"] == pick]
        stretches = [stretch for part in parts for stretch in part["played"]]
        ticks = {t for start, end in stretches for t in range(int(start * 500), ceil(end * 500))}
        track = client.get("/track", params={"track_id": parts[0]["track_id"]}).json()
        listens[pick] = track | {
            "label": f"{track['artist']} – {track['title']} · Segue",
            "seconds": len(ticks) / 500,
            "last": max(part.get("last", 0) for part in parts),
            "ended": any("ended" in part for part in parts),
        }
    return listens


def kinds_for(listen, skipped):
    """The rule of the manual. If one tab skipped as it ended in the other, either came first."""
    seconds, ended = listen["seconds"], listen["ended"]
    if seconds < INAUDIBLE:
        return {None, "skipped"} if skipped or ended else {None}
    if_skipped = "played" if seconds >= 0.9 * SECONDS else "skipped"
    if_not = "played" if seconds >= 0.5 * SECONDS else "skipped" if ended else None
    return {if_skipped, if_not} if skipped and ended else {if_skipped if skipped else if_not}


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
    by_pick = {int(event["id"].rpartition("-")[2]): event for event in events}
    listens = listens_in(soundings(page), ann)
    unfinished = ann.post("/player", json={}).json()["current"]["pick"]
    assert len(by_pick) == len(events) and by_pick.keys() <= listens.keys() - {unfinished}
    for pick in listens.keys() - {unfinished}:
        listen, event = listens[pick], by_pick.get(pick)
        assert (event and event["kind"]) in kinds_for(listen, pick in fidget.skips), (listen, event)
        if event:
            assert event["track_id"] == listen["track_id"]
            assert event["seconds"] == pytest.approx(listen["seconds"], abs=0.5), listen
    assert {event["kind"] for event in events} == {"played", "skipped"} and fidget.bans

    assert len(ann.get("/bans").json()["events"]) == len(fidget.bans)
    for ban in fidget.bans:
        name = ban["track"] if ban["subject"] == "track" else ban["track"].split(" – ")[0]
        hit = [each for each in listens.values() if name in (each["label"], each["artist"])]
        assert all(listen["last"] < ban["time"] + NOTICE_MILLISECONDS for listen in hit), name
    print(f"{len(listens)} listens, {len(events)} events, {len(fidget.bans)} bans")
