"""`secrets`: the commands that need keys."""
