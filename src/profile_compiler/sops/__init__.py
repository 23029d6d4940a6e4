"""SOPS files and .sops.yaml: the checks that need no key, and the calls to the sops program."""
