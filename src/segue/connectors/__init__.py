"""Outside services and players."""
