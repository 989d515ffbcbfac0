"""From readings to one catalog and corpus, with no disk and no database."""
