"""The front door: every operation on a library, for Python, the command line and the server."""
