"""`import` and `export`: between profiles and the rows of two database tables."""
