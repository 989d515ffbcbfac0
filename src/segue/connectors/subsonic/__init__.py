"""Navidrome and the other servers that speak the Subsonic API."""
