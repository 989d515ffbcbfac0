"""Several people's signals as one listener's, in which each of them weighs the same."""

from collections.abc import Sequence

import numpy as np

from segue.radio.personal.profile import History
from segue.radio.personal.signals import Signals, Translator


def together(translator: Translator, everyones: Sequence[Signals], today: int) -> Signals:
    """Longer histories are scaled down to the shortest, or they would drown it.

    The first is the host's. Only their own running order counts.
    """
    known = translator.catalog.credits.size
    each = [own._replace(artist=np.where(own.artist < known, own.artist, -1)) for own in everyones]
    sizes = [History(translator, own, today).strength for own in each]
    least, whole = min(filter(None, sizes), default=1), Signals()
    for place, (own, size) in enumerate(zip(each, sizes, strict=True)):
        weight = own.weight * (least / size if size else 1)
        whole = whole.merged(own._replace(weight=weight, chosen=own.chosen & (place == 0)))
    return whole
