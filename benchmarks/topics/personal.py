"""The personal radio on wfmu: how well it foresees what a DJ will play."""

from collections.abc import Iterator

from benchmarks.disc_jockeys import PICKS, study
from benchmarks.harness import Figure, real_corpus

METHODS = {"playlist": "best-matching playlists", "hmm": "hmm", "blend": "blend"}
TARGETS = {"hmm": (3.5, None, None, None), "blend": (6, 0.4, 5, 3)}


def run() -> Iterator[Figure]:
    scores, djs = study(real_corpus("wfmu"))
    base = scores["frequency"]
    for method, name in METHODS.items():
        found, targets = scores[method], TARGETS.get(method, (None,) * 4)
        measures = {
            "picks by hidden artists": (found.hits / PICKS, base.hits / PICKS),
            "picks by new artists": (found.new / PICKS, None),
            "new picks by hidden artists": (found.new_hits / found.new, base.new_hits / base.new),
            "hidden artists covered": (found.covered, base.covered),
        }
        for (measure, (ours, theirs)), target in zip(measures.items(), targets, strict=True):
            if theirs is None:
                yield Figure(f"{name}: {measure}", ours, "of picks", target, detail=f"{djs} DJs")
            else:
                detail = f"{ours:.4g} against {theirs:.4g} by play frequency"
                yield Figure(f"{name}: {measure}", ours / theirs, "x", target, detail=detail)
