"""Tune the rivals of `blend_quality`, and keep their settings in `tuned_rivals.json`.

Tuning takes far longer than measuring, and does not depend on the blend. So run it only after a
change to a rival or its grid: `python -m benchmarks.tune_rivals [CORPUS...]`.
"""

import json
import sys
from pathlib import Path

from benchmarks.harness import CORPORA, real_corpus
from segue.corpus.splits import Split, split_by_playlist
from segue.evaluation.contenders import as_text, contender
from segue.evaluation.tuning import VALIDATION_SHARE, Tuner, at_edge, grid_of
from segue.models.registry import RIVALS

TUNED = Path(__file__).with_name("tuned_rivals.json")
SEED, K = 1, 20


def tune(name: str, validation: Split) -> dict[str, dict]:
    """For the next track, and then for continuation with the settings that need no refit."""
    found: dict[str, dict] = {}
    fixed: dict = {}
    for goal, tuning in (("next track", "full"), ("continuation", "continuation")):
        rival = contender((name, fixed))
        tuner = Tuner(rival, validation, K, SEED, continuing=tuning == "continuation")
        best = tuner.tune(grid_of(rival, tuning))
        settings = fixed | best.settings
        changed = {n: value for n, value in settings.items() if value != rival.kind.defaults[n]}
        found[goal] = {
            "model": f"{name} {as_text(changed)}".strip(),
            "on validation": round(best.gains.mean(), 4),
            "at an edge": at_edge(rival, best.settings, tuning),
        }
        fixed = {n: settings[n] for n in rival.kind.fitted if n in settings}
    return found


if __name__ == "__main__":
    for corpus in sys.argv[1:] or CORPORA:
        train = split_by_playlist(real_corpus(corpus), seed=SEED).train
        validation = split_by_playlist(train, VALIDATION_SHARE, SEED)
        for name in RIVALS:
            found = tune(name, validation)
            print(corpus, found, flush=True)
            tuned = json.loads(TUNED.read_text()) if TUNED.exists() else {}
            tuned.setdefault(corpus, {})[name] = found
            TUNED.write_text(json.dumps(tuned, indent=2) + "\n")
