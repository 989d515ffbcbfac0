"""Bytes in, frames out, and back."""
