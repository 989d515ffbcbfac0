"""Finding files in folders, archives and addresses, and telling their formats."""
