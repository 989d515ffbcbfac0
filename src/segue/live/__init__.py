"""Stations that are on air: they outlive restarts and refits, and know what was heard."""
