"""Words that the messages of several packages share."""


def counted(number: int, noun: str) -> str:
    """As in "1 track" and "2,000 tracks"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
