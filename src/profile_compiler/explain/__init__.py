"""`explain` and `resolve`: where each value came from, and why a run got what it did."""
