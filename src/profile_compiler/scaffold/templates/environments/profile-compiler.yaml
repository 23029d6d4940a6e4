# The repository's settings. Every key is optional.

# Each gets its own bundles, in dist/ENV/. Commands take the first unless --env names another.
environments: [dev, staging, prod]
