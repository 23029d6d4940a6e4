# The repository's settings. Every key is optional.

# Each gets its own bundles, in dist/ENV/. Commands take the first unless --env names another.
environments: [dev, staging, prod]

# The newest bundle format that your loaders read. Format 2 is smaller, and starts sooner.
loaders: {format: 2}

# A map reaches the agent with its keys in the order that they are written.
key_order: written
