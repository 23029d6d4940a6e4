"""Who gets what: `for`, segments, shares and `context`. Its `Target` is the loader's own."""
