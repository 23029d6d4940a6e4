"""What the pages on overlays and experiments say and write."""
