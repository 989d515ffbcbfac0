import subprocess
import sys

PROGRAM = """
import gc
import polars as pl
import segue
from segue.radio.personal.listener import Listener, warm_up
from segue.radio.plan import Plan

def loaded():
    kernels = (k for k in gc.get_objects() if type(k).__name__ == "CPUDispatcher")
    return {(k.__name__, types) for k in kernels for types in k.signatures}

predictor = segue.fit(segue.demo_corpus()).predictor
warm_up(predictor)
before = loaded()
artist, track = predictor.catalog.tracks.select("artist", "track_id").row(5)
for settings in ({"near": [track]}, {"artists": [artist]}, {"allow": {"artist": [artist]}}):
    Listener(predictor, pl.DataFrame()).play(Plan.of(seed=1, **settings)).next(50)
print(len(before) > 0, *sorted(name for name, _ in loaded() - before))
"""


def test_no_radio_needs_a_kernel_that_the_warm_up_left_out():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert done.stdout.split() == ["True"], done.stderr
