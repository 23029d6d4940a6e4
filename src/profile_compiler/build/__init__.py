"""`build`: bringing a folder of bundles up to date."""
