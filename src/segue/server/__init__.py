"""The HTTP API and the web player."""
