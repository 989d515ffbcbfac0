"""The default model: many signals vote, a mixture shortlists, and a small network ranks."""
