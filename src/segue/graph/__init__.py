"""Similarity graphs, and sampling from them."""
