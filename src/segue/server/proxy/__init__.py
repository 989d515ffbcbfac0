"""Stands in front of a Subsonic server: answers its radio calls, and passes all else through."""
