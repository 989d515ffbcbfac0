"""Stations: rotation rules, steering, taste and feedback around a model."""
