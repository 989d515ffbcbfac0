"""Where graphs are counted: in memory, on disk or on a cluster."""
