"""The Try page: what it asks about a caller, and what it tells of the run."""
