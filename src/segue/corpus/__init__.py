"""Ordered playlists as integer arrays over a catalog."""
