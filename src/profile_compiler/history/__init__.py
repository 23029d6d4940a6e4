"""`log`: the commits that changed one resolved profile."""
