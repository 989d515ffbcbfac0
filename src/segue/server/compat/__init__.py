"""Calls that other programs already make, and audio that other servers hold."""
