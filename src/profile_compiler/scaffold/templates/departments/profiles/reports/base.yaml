description: What every department starts from.
abstract: true  # Only a parent: it may be incomplete, and is never served.
params:
  dataSources: [wiki]
rules:  # No profile that extends this one can break them.
  maxPages: {maximum: 20}
