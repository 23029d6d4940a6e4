"""`find`: who is served a parameter, or one value of it."""
