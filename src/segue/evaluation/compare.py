"""Compare models on plays that they have not seen."""

from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property
from typing import Any

import polars as pl

from segue.core import progress
from segue.core.errors import InputError
from segue.core.forking import refuse_after_fork
from segue.corpus.corpus import Corpus
from segue.corpus.splits import Split, split_given
from segue.evaluation import outcomes
from segue.evaluation.contenders import IDS_ONLY, Contender, Entry, contender
from segue.evaluation.contest import Contest
from segue.evaluation.protocol import Protocol
from segue.evaluation.report import data_facts, report
from segue.models.registry import DEFAULT_MODEL, MODELS, RIVALS

Entries = Entry | Iterable[Entry] | None
RANK_COLUMNS = ("model", "playlist", "position", "rank")
BUILT_IN = (*MODELS, f"{DEFAULT_MODEL} {IDS_ONLY}=true", *RIVALS)


def evaluate(
    corpus: Corpus, models: Entries = None, *, test: Corpus | None = None, **protocol: Any
) -> pl.DataFrame:
    """The `report` of an `Experiment`: a row for each model, seed and `k`."""
    return Experiment(corpus, models, test=test, **protocol).report


class Experiment:
    """Fits and tests models when it is made, and keeps all that it takes to check the result.

    Args:
        corpus: The playlists; with `test`, the training playlists.
        models: Names, "module:Class", subclasses of `Predictor`, or `(model, settings)` pairs.
            By default, every built-in model and rival but `gru`.
        test: Test playlists, in place of a split.
        protocol: The fields of `Protocol`: `split`, `test_share`, `cut`, `keep_duplicates`,
            `catalog`, `seed`, `k`, `positions`, `tuning`, `continued` and `generated`.
    """

    def __init__(
        self, corpus: Corpus, models: Entries = None, *, test: Corpus | None = None, **protocol: Any
    ) -> None:
        refuse_after_fork()
        known = [field.name for field in fields(Protocol)]
        if unknown := protocol.keys() - known:
            raise InputError(f"there is no option {min(unknown)!r}; there are {', '.join(known)}")
        self.protocol = rules = Protocol(**protocol)
        corpora = [corpus] if test is None else [corpus, test]
        if not all(isinstance(each, Corpus) for each in corpora):
            raise InputError("evaluate takes a Corpus, from segue.read or Corpus.from_frame")
        entrants = _entrants(models, corpus)
        given = None if test is None else split_given(corpus, test, rules.keep)
        self.splits: dict[int, Split] = {
            seed: given or rules.divide(corpus, seed) for seed in rules.seeds
        }
        """The split of each seed."""
        self._facts = rules.facts(test is not None) | data_facts(*corpora)
        self._runs = {
            seed: list(map(Contest(split, rules, seed).run, entrants))
            for seed, split in self.splits.items()
        }

    @cached_property
    def report(self) -> pl.DataFrame:
        """A row for each seed, `k` and model."""
        return self._report(self._runs)

    @cached_property
    def pooled(self) -> pl.DataFrame:
        """A row for each `k` and model, over the positions of all seeds together."""
        if len(self._runs) == 1:
            return self.report
        by_model = zip(*self._runs.values(), strict=True)
        return self._report({self.protocol.seeds[0]: list(map(outcomes.pool, by_model))})

    @cached_property
    def ranks(self) -> pl.DataFrame:
        """A row for each seed, model and position."""
        ranks = pl.concat(
            outcome.ranks.with_columns(model=pl.lit(outcome.entrant.label))
            for run in self._runs.values()
            for outcome in run
        )
        return ranks.select(*RANK_COLUMNS, pl.exclude(RANK_COLUMNS))

    @cached_property
    def parts(self) -> pl.DataFrame:
        """The `rows` of every split, each with its seed."""
        return pl.concat(split.rows().with_columns(seed=s) for s, split in self.splits.items())

    def _report(self, runs: dict[int, list[outcomes.Outcome]]) -> pl.DataFrame:
        return report(
            [
                row | self._facts
                for seed, run in runs.items()
                for k in self.protocol.ks
                for row in outcomes.rows(run, k, seed)
            ]
        )


def _entrants(models: Entries, corpus: Corpus) -> list[Contender]:
    """A rival that cannot run is an error if it was named, and is otherwise left out."""
    is_pair = isinstance(models, tuple) and len(models) == 2 and isinstance(models[1], dict)
    is_one = is_pair or isinstance(models, str) or not isinstance(models, Iterable | None)
    named: list[Any] = [models] if is_one else list(models or ())  # type: ignore[arg-type]
    entrants = []
    for entrant in map(contender, named or BUILT_IN):
        if not (obstacle := entrant.obstacle(corpus)):
            entrants.append(entrant)
        elif named:
            raise InputError(obstacle)
        else:
            progress.note(f"{obstacle}, and is left out.")
    return entrants
