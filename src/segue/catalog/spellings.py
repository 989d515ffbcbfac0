"""Tags whose values are written in several ways that all mean the same."""

FLAGS = ("explicit", "compilation")
"""A track has one of these or it does not, whether its tag says no or says nothing."""
YES, NO = "yes", "no"
FLAG_SPELLINGS = {
    **dict.fromkeys(("true", "1", "y", "explicit"), YES),
    **dict.fromkeys(("false", "0", "n", "clean"), NO),
}

# The circle of fifths from C. A minor key lies three steps on from its relative major.
_NOTES = ("c", "g", "d", "a", "e", "b cb", "f# gb", "db c#", "ab g#", "eb d#", "bb a#", "f")
_ACCIDENTALS = {"": ("",), "#": ("#", "♯", "sharp"), "b": ("b", "♭", "flat")}
_MODES = (
    # Steps along the circle, the letters of Camelot and Open Key, and the mode's names.
    (0, "b", "d", ("", "maj", "major")),
    (3, "a", "m", ("m", "min", "minor")),
)


def _key_spellings() -> dict[str, str]:
    spellings: dict[str, str] = {}
    for step in range(12):
        for shift, camelot, open_key, modes in _MODES:
            notes = _NOTES[(step + shift) % 12].split()
            names = [n[0] + sign + m for n in notes for sign in _ACCIDENTALS[n[1:]] for m in modes]
            hour = (step + 7) % 12 + 1
            numbered = [f"{hour}{camelot}", f"{hour:02}{camelot}", f"{step + 1}{open_key}"]
            spellings |= dict.fromkeys(names + numbered, names[0])
    return spellings


KEY_SPELLINGS = _key_spellings()
"""One name for "Am", "A minor", "8A" and "1m". All are in lower case, with no space or hyphen."""
