"""The readers' way to an address. The HTTP client is slow to import, so that waits until needed."""


def fetch(address: str, limit: int) -> bytes:
    from segue.core.http import download

    return download(address, limit)
