"""`init` and `new`: the first files of a repository or a profile."""
