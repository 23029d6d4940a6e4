"""`test`: running the cases of *.test.yaml files through the real loader."""
