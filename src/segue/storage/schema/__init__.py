"""The database's tables, as the steps that built them. A step's name begins with its version.

A new library takes every step, and an older one those that it lacks, so the two cannot differ.
"""

from importlib.resources import files

FORMAT_VERSION = 2
"""Of the whole library: the database, and the Parquet files that its table `files` names."""


def steps_after(version: int) -> str:
    """SQL that brings a database of this version up to date, in one transaction."""
    steps = [step for step in files(__name__).iterdir() if step.name.endswith(".sql")]
    numbered = sorted((int(s.name.partition(".")[0].partition("-")[0]), s.name, s) for s in steps)
    due = "\n".join(step.read_text("utf-8") for number, _, step in numbered if number > version)
    return f"BEGIN IMMEDIATE;\n{due}\nPRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
