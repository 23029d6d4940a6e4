# The repository's settings. Every key is optional.

# Build a bundle for each environment, in dist/ENV/:
# environments: [dev, prod]

# The newest bundle format that your loaders read. Format 2 is smaller, and starts sooner.
loaders: {format: 2}

# A map reaches the agent with its keys in the order that they are written.
key_order: written
