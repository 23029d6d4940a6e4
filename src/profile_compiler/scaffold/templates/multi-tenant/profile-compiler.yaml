# The repository's settings. Every key is optional.

# Every company that has files here. Callers name one by its folder, or by an `id` that you give it.
companies:
  acme: {}
  globex: {}
