"""The one path of every write: a page plans an edit, and `submit` tries, checks and saves it."""
