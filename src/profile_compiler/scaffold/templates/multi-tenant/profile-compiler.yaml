# The repository's settings. Every key is optional.

# Every company that has files here. Callers name one by its folder, or by an `id` that you give it.
companies:
  acme: {}
  globex: {}

# The newest bundle format that your loaders read. Format 2 is smaller, and starts sooner.
loaders: {format: 2}

# A map reaches the agent with its keys in the order that they are written.
key_order: written
