"""Options that take NAME=VALUE."""

import os
import re
from dataclasses import fields

from segue.core.errors import InputError


def pairs(option: str, texts: list[str] | None, form: str = "NAME=VALUE") -> dict[str, list[str]]:
    """Each name, in lower case, with all the values that it was given."""
    found: dict[str, list[str]] = {}
    for text in texts or []:
        name, _, value = text.partition("=")
        if not name.strip() or not value.strip():
            raise InputError(f"{option} takes {form}, not {text!r}")
        found.setdefault(name.strip().lower(), []).append(value.strip())
    return found


def conditions(option: str, texts: list[str] | None) -> dict[str, list[str]]:
    """As `pairs`, where "bpm>=120" stands for "bpm=>=120"."""
    return pairs(option, [re.sub("^([^=<>]+)([<>])", r"\1=\2", text) for text in texts or []])


def single(option: str, texts: list[str] | None, form: str = "NAME=VALUE") -> dict[str, str]:
    """As `pairs`, where a name takes one value."""
    found = pairs(option, texts, form)
    if twice := [name for name, values in found.items() if len(values) > 1]:
        raise InputError(f"{option} {twice[0]} takes one value, but was given several")
    return {name: value for name, (value,) in found.items()}


def prefixes(texts: list[str] | None) -> dict[str, str]:
    """Folders keep their case, and an empty new name leaves paths relative to the folder."""
    found = {}
    for text in texts or []:
        old, equals, new = text.partition("=")
        if not old or not equals:
            raise InputError(f"--prefix takes OLD=NEW, as in /srv/music=/music, not {text!r}")
        found[os.path.expanduser(old)] = new  # noqa: PTH111
    return found


def numbers(option: str, texts: list[str] | None, settings: type, noun: str) -> dict[str, int]:
    """The fields of a dataclass of `settings` that NAME=NUMBER options change."""
    known = [field.name for field in fields(settings)]
    changes = {}
    for name, value in single(option, texts).items():
        if name.replace("-", "_") not in known:
            raise InputError(f"there is no {noun} {name!r}; the {noun}s are {', '.join(known)}")
        if not value.isdecimal():
            raise InputError(f"the {noun} {name} takes a whole number, not {value!r}")
        changes[name.replace("-", "_")] = int(value)
    return changes


def shares(texts: list[str] | None) -> dict[str, float]:
    found = {}
    for text in texts or []:
        name, _, part = text.rpartition("=")
        try:
            found[name] = float(part)
        except ValueError:
            raise InputError(f"--share is written as in local=yes=0.25, not {text!r}") from None
    return found
