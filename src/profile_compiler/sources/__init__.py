"""From the files of a working tree or a git revision to typed documents."""
