# The repository's settings. Every key is optional.

# Build a bundle for each environment, in dist/ENV/:
# environments: [dev, prod]
