"""What an import has to say, for a person who has a page and no terminal."""

import re
from dataclasses import dataclass
from typing import Any, Self

from segue.core.errors import Question
from segue.formats.reading import Failure
from segue.importing.summary import ImportSummary

MOST_FAILURES = 20
_CLAUSE = re.compile(r"(?=; |\. [A-Z])")
_FOR_A_TERMINAL = re.compile(r"(?<!\S)--[a-z]{3}|`segue ")


@dataclass(frozen=True)
class Answer:
    label: str
    options: dict[str, Any]
    """What to add to the request when it is sent again."""


@dataclass(frozen=True)
class Asked:
    source: str
    """The file that waits for an answer."""
    text: str
    answers: list[Answer]


@dataclass(frozen=True)
class Report:
    notes: list[str]
    error: str | None
    """Why nothing was taken, if so."""
    questions: list[Asked]

    @classmethod
    def of(cls, summary: ImportSummary) -> Self:
        listed, rest = summary.failures[:MOST_FAILURES], summary.failures[MOST_FAILURES:]
        failures = [*map(_line, listed)]
        if rest:
            failures.append(f"{len(rest):,} more could not be read")
        return cls(
            [*map(without_commands, summary.lines()), *failures],
            None if summary.taken else next(iter(failures), "it holds no music"),
            [Asked(source, q.text, _answers(q)) for source, _, q in listed if q],
        )


def without_commands(line: str) -> str:
    """A message, less its advice about the command line."""
    cause, *rest = _CLAUSE.split(line)
    return cause + "".join(clause for clause in rest if not _FOR_A_TERMINAL.search(clause))


def _line(failure: Failure) -> str:
    source, message, question = failure
    return f"{source}: {question.text if question else without_commands(message)}"


def _answers(question: Question) -> list[Answer]:
    answers = [Answer(label, _options(question.option, value)) for label, value in question.choices]
    if len(answers) == 1 and "time" in question.choices[0].value:
        answers.append(Answer("None: it is a playlist, for everyone", {"history": False}))
    return answers


def _options(option: str, value: str | dict[str, str]) -> dict[str, Any]:
    if isinstance(value, str):
        return {option: value}
    return {"column": [f"{column}={header}" for column, header in value.items()]}
