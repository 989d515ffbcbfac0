"""A corpus straight from files."""

from segue.formats.read import read_corpus

__all__ = ["read_corpus"]
