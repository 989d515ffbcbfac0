"""A week on air, from a log that is drawn at known rates: by default, and under a plan."""

import time

import numpy as np

import segue
from benchmarks.harness import Figure
from tests.radio.airplay import (
    CLOCK,
    TIERS,
    WEEK,
    catalog_of,
    fullest_band,
    gaps_of,
    log_of,
    model_of,
    overruns_of,
    same_hour_share,
    schedule,
    spins_of,
)
from tests.rule_checker import breaches, plays_of

SEED = 11
DAYS = 150
QUOTA = 0.25
PLAN = {"clock": CLOCK, "shares": {"local=yes": QUOTA}, "seed": SEED}


def turnover(model, log):
    week = model.tracks[[pick.track for pick in model.station(seed=SEED).next(WEEK)]]
    ratios = {tier: (week["category"] == tier).mean() / share for tier, (_, share) in TIERS.items()}
    yield Figure(
        "default week: the tier furthest from its share of the log",
        100 * max(abs(ratio - 1) for ratio in ratios.values()),
        "%",
        at_most=20,
        detail=", ".join(f"{tier} {ratio:.2f}" for tier, ratio in ratios.items()),
    )
    ours, own = week["track_id"].n_unique(), log["track_id"][-WEEK:].n_unique()
    name = "default week: distinct tracks, off the log's last week by"
    yield Figure(name, 100 * abs(ours / own - 1), "%", at_most=25, detail=f"{ours} against {own}")
    band = fullest_band(gaps_of(week["track_id"]))
    yield Figure(
        "default week: repeats in the fullest band of 20 picks", 100 * band, "%", at_most=25
    )


def planned(model, week):
    local = (week["local"] == "yes").mean()
    detail = f"{local:.1%}, from {(model.tracks['local'] == 'yes').mean():.0%} of the catalog"
    yield Figure(
        "planned week: off the quota by", 100 * abs(local - QUOTA), "points", None, 2, detail
    )
    deepest, heaviest = (spins_of(week, model.tracks, name) for name in ("gold", "power"))
    yield Figure("planned week: the deepest category played", 100 * (deepest > 0).mean(), "%", 90)
    yield Figure(
        "planned week: the fewest spins in the heaviest category, against its mean",
        heaviest.min() / heaviest.mean(),
        at_least=0.6,
        detail=f"{heaviest.min()} against {heaviest.mean():.1f}, with two new releases",
    )
    yield Figure("planned week: same-hour repeats", 100 * same_hour_share(week), "%", at_most=1)
    yield Figure("planned week: by the checker", len(breaches(plays_of(week))), "breaches", None, 0)


def flow(model, week):
    rng, categories = np.random.default_rng(SEED), model.tracks["category"].to_numpy()
    drawn = [rng.choice(np.flatnonzero(categories == category)) for category in week["category"]]

    def mean_log_probability(tracks):
        plays, steps = np.array(tracks, np.int32), np.arange(1, len(tracks))
        return model.predictor.judge(np.array([0, len(plays)]), plays, steps).log_probability.mean()

    ours, theirs = map(mean_log_probability, (model.catalog.indices(week["track_id"]), drawn))
    yield Figure(
        "planned week: a step's probability, against a random track of the slot",
        np.exp(ours - theirs),
        at_least=1,
        detail=f"mean log-probability {ours:.2f} against {theirs:.2f}",
    )


def speed(model, picks):
    def seconds(work):
        start = time.process_time()
        work()
        return time.process_time() - start

    works = (
        lambda: model.play(segue.Plan(seed=SEED)).next(picks),
        lambda: schedule(model, 168, **PLAN),
        lambda: schedule(model, 168, top_of_hour=True, **PLAN),
    )
    plain, *others = np.min([[seconds(work) for work in works] for _ in range(3)], axis=0)
    for name, ours in zip(("planned week", "with fitted hours"), others, strict=True):
        detail = f"{ours:.2f} s against {plain:.2f} s of processor time, {picks:,} picks"
        yield Figure(f"{name}: against plain picks", ours / plain, at_most=3, detail=detail)


def run():
    catalog = catalog_of(seed=SEED)
    log = log_of(catalog, days=DAYS, seed=SEED)
    model = model_of(catalog, log)
    yield from turnover(model, log)
    week = schedule(model, 168, **PLAN)
    yield from planned(model, week)
    yield from flow(model, week)
    late = overruns_of(schedule(model, 168, top_of_hour=True, **PLAN))
    yield Figure(
        "with fitted hours: the latest top", late.max(), "s", detail=f"median {late.median():g} s"
    )
    yield from speed(model, week.height)
