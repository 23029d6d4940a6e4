"""`ui`: the web interface."""
