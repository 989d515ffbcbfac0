"""The embedded playlist index against OpenSearch, on the same queries over yes_complete."""

import os
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Figure, UnavailableError, best_time, real_corpus, speedup
from benchmarks.listeners import NOW, history
from segue.models.hmm import Hmm
from segue.radio.personal.listener import Listener
from segue.radio.personal.profile import Profile
from segue.search.backend import Retriever
from segue.search.opensearch import OpenSearchIndex

QUERIES = 30
WARMING_RUNS = 10


def run() -> Iterator[Figure]:
    address = os.environ.get("SEGUE_TEST_SEARCH_URL")
    if not address:
        raise UnavailableError(
            "it needs OpenSearch: .ci/opensearch run python -m benchmarks retrieval"
        )
    corpus = real_corpus("yes_complete")
    hmm = Hmm.fit(corpus)
    artists = corpus.catalog.attribute("artist").codes[corpus.plays]
    indexes = hmm.corpus_index, OpenSearchIndex(address, corpus.offsets, artists)
    for playlists in 1, 20:
        profiles = [
            Listener(hmm, history(corpus, s, playlists), NOW).profile for s in range(QUERIES)
        ]
        name = f"profiles of {np.mean([len(p.artists) for p in profiles]):.0f} artists"
        ours, theirs = ([index.best(*p)[0] for p in profiles] for index in indexes)
        shared = [np.isin(a, b).mean() for a, b in zip(ours, theirs, strict=True)]
        yield Figure(f"{name}: the top 200 that OpenSearch shares, at worst", min(shared), "", 0.95)
        times = (_time(index, profiles) for index in indexes)
        yield speedup(f"{name}: a query, against OpenSearch", *times, at_least=5)


def _time(index: Retriever, profiles: list[Profile]) -> float:
    """The best of many runs, by which the server's compiler has warmed up."""
    return best_time(lambda: [index.best(*p) for p in profiles], WARMING_RUNS) / len(profiles)
