name: Thorough
extends: standard  # With all of its environments.
params:
  maxSteps: 50
