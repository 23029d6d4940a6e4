description: What every region starts from.
abstract: true  # Only a parent: it may be incomplete, and is never served.
params:
  budget: 10000
