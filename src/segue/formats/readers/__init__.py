"""One reader to a family of formats."""
