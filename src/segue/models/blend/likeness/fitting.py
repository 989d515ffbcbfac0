"""Gathering a catalog's traits, and deciding how far its playlists are to be trusted."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Floats, Indices, Mask, Weights, row_numbers
from segue.corpus.corpus import Corpus
from segue.graph.counting.playlists import Playlists
from segue.models.blend.folds import Case
from segue.models.blend.likeness import building, styles
from segue.models.blend.likeness.cover import collection, is_covered
from segue.models.blend.likeness.law import REPEAT, SEQUENCE, Likeness
from segue.models.blend.likeness.learning import Lesson, lesson, misfit, refined
from segue.models.blend.likeness.prior import prior_of
from segue.models.blend.likeness.trait import Trait
from segue.styles.map import NO_MAP, style_map

Sequence = Callable[[Indices], Floats]

SAMPLED_PLAYS = 400_000
HALF_TRUSTED, HALF_TRUSTED_ALONE = 25, 2
"""The playlists that a track's artist must be in for them to count half: where its style is known,
and where it is not."""
USUAL_SIZE = 12
"""Owning more tracks of an artist than this makes them no likelier."""
HELD_OUT = 0.15
MOST_CASES = 1500
SCORED_TRACKS = 40_000_000
"""Over all cases, each of which scores the whole catalog."""
FEWEST_CASES, TELLING_CASES = 50, 200
AMPLE_PLAYS = 20_000
WORTHWHILE = 0.1
"""The gain in log-likelihood for a play below which the playlists may as well answer alone."""


def fit_likeness(
    playlists: Playlists,
    sequence_from: Callable[[Corpus], Sequence],
    use_map: bool,
    related: pl.DataFrame | None,
) -> Likeness | None:
    """None if there is nothing to add to the playlists. `sequence_from` counts some of them."""
    catalog, rng = playlists.catalog, np.random.default_rng(0)
    covered = is_covered(catalog, playlists.play_counts)
    traits = _own_traits(catalog, related)
    described = catalog.has("artist") or catalog.has("genre")
    # Without the map or years it would know little more than the playlists' own signals do.
    ample = not use_map or playlists.plays >= AMPLE_PLAYS
    if not traits and (not described or (covered and ample and not catalog.has("year"))):
        return None
    blank = describe(catalog, traits, use_map)
    corpus, whole = _with_sample(blank, playlists, rng)

    say = building.artists_in(catalog, corpus)[1]
    held = (rng.random(len(corpus)) < HELD_OUT) & (say > 0)
    counted = corpus.select(np.flatnonzero(~held))
    counts = np.bincount(counted.plays, counted.weights[row_numbers(counted.offsets)], len(catalog))
    # Where every track has been played, the cases must not teach it to expect unplayed ones.
    offered = counts > 0 if covered else np.ones(len(catalog), np.bool_)
    most = int(np.clip(SCORED_TRACKS // len(catalog), TELLING_CASES, MOST_CASES))
    cases = _cases(corpus, held * say, offered, most, rng)
    # The prior is for a collection with unplayed music. Elsewhere likeness must prove its worth.
    if len(cases) < FEWEST_CASES or not len(counted):
        return None if covered else whole
    fold = replace(with_playlists(blank, catalog, counted, counts), weights=whole.weights)
    taught = lesson(fold, sequence_from(counted), cases, offered, rng)
    weights = refined(taught, whole.weights)
    if (covered or len(cases) >= TELLING_CASES) and _needless(taught, weights):
        return None if covered else _deferring(whole)
    return replace(whole, weights=weights)


def recounted_likeness(
    playlists: Playlists, taught: Likeness, use_map: bool, related: pl.DataFrame | None
) -> Likeness:
    """With the weights of `taught`, and the prior's for any term that it lacks."""
    blank = describe(playlists.catalog, _own_traits(playlists.catalog, related), use_map)
    whole = _with_sample(blank, playlists, np.random.default_rng(0))[1]
    if all(warm == (name == SEQUENCE) for name, (_, warm) in taught.weights.items()):
        return _deferring(whole)
    weights = {name: taught.weights.get(name, prior) for name, prior in whole.weights.items()}
    return replace(whole, weights=weights)


def describe(catalog: Catalog, traits: dict[str, Trait], use_map: bool) -> Likeness:
    """All that does not come from playlists."""
    leads, ours = catalog.attribute("artist"), collection(catalog)
    known = style_map() if use_map else NO_MAP
    placed = styles.place(catalog, known)
    found = {
        "style": placed.trait,
        "year": building.near_numbers(placed.years, ours),
        "credits": building.shared_values(catalog, "artist", "artists", "guests", "title"),
        "album": building.shared_albums(catalog),
        "compilations": building.shared_compilations(catalog),
        "words": building.shared_words(catalog, placed.mapped),
    }

    # An artist's owned tracks and their others are counted apart.
    groups = 2 * leads.codes.astype(np.int64) + ours
    sizes = np.where(leads.codes == leads.unknown, 1, np.bincount(groups)[groups])
    standings = {
        "size": np.log(np.minimum(sizes, USUAL_SIZE)),
        "excess": np.log(np.maximum(sizes / USUAL_SIZE, 1)),
        "owned": ours,
    }
    traits = {name: trait for name, trait in found.items() if trait} | traits
    return Likeness(
        traits,
        _varying(standings),
        np.zeros(len(catalog), np.float32),
        {},
        placed.styles,
        known.names,
    )


def with_playlists(
    blank: Likeness, catalog: Catalog, corpus: Corpus, plays: Array, scale: float = 1
) -> Likeness:
    """With the prior's weights. `corpus` stands for `scale` times as many playlists."""
    leads, ours = catalog.attribute("artist"), collection(catalog)
    artists, say = building.artists_in(catalog, corpus)
    owners = row_numbers(corpus.offsets)
    telling = scale * np.bincount(corpus.plays, say[owners], len(catalog))
    renown = np.maximum(
        scale * (say @ artists)[leads.codes], telling * (leads.codes == leads.unknown)
    )
    # Of music that is not in the collection, a stranger's playlists are the whole truth.
    anywhere = np.maximum(scale * ((say > 0) * corpus.weights @ artists)[leads.codes], plays // 1)
    heard = anywhere if ours.all() else np.where(ours, renown, anywhere)

    unplayed = np.maximum(1 - telling, 0)
    standings = {"renown": np.log1p(renown), "plays": np.log1p(telling), "unplayed": unplayed}
    found = {
        "playlists": building.shared_playlists(catalog, artists, say),
        "sequels": building.sequels(catalog, corpus, say),
    }
    traits = blank.traits | {name: trait for name, trait in found.items() if trait}
    standings = blank.standings | _varying(standings)
    styled = traits["style"].known if "style" in traits else False
    trust = (heard / (heard + np.where(styled, HALF_TRUSTED, HALF_TRUSTED_ALONE))).astype(
        np.float32
    )
    weights = {name: prior_of(name) for name in (SEQUENCE, REPEAT, *traits, *standings)}
    return replace(blank, traits=traits, standings=standings, trust=trust, weights=weights)


def _with_sample(
    blank: Likeness, playlists: Playlists, rng: np.random.Generator
) -> tuple[Corpus, Likeness]:
    corpus = playlists.sample(SAMPLED_PLAYS, rng)
    scale = playlists.plays / len(corpus.plays)
    return corpus, with_playlists(blank, playlists.catalog, corpus, playlists.play_counts, scale)


def _deferring(law: Likeness) -> Likeness:
    """The playlists answer alone wherever they say enough, and need say less for that."""
    alone = {name: (cold, float(name == SEQUENCE)) for name, (cold, _) in law.weights.items()}
    return replace(law, weights=alone, trust=np.minimum(2 * law.trust, 1))


def _own_traits(catalog: Catalog, related: pl.DataFrame | None) -> dict[str, Trait]:
    found = dict(building.column_traits(catalog))
    if related is not None:
        found |= building.related_artists(catalog, related)
    return {name: trait for name, trait in found.items() if trait}


def _varying(standings: dict[str, Floats | Mask]) -> dict[str, Weights]:
    return {name: v.astype(np.float32) for name, v in standings.items() if v.min() != v.max()}


def _cases(
    corpus: Corpus, say: Floats, offered: Mask, most: int, rng: np.random.Generator
) -> list[Case]:
    """Plays of the playlists that have a `say`, fewer as it is less, each with those before it."""
    owners = row_numbers(corpus.offsets)
    usable = (
        offered[corpus.plays]
        & (say[owners] > 0)
        & (np.arange(len(owners)) > corpus.offsets[owners])
    )
    places = rng.permutation(np.flatnonzero(usable))[:most]
    places = places[rng.random(len(places)) < say[owners[places]]]
    histories = (corpus.plays[corpus.offsets[owners[place]] : place] for place in places)
    return [Case(h[offered[h]], t) for h, t in zip(histories, corpus.plays[places], strict=True)]


def _needless(taught: Lesson, weights: dict[str, tuple[float, float]]) -> bool:
    alone = {name: (float(name == SEQUENCE),) * 2 for name in weights}
    return misfit(taught, alone) - misfit(taught, weights) < WORTHWHILE
