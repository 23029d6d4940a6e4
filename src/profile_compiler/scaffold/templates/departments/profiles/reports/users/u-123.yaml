name: My finance reports
user: u-123  # Nobody else sees it.
default: true  # For this user, it comes before the agent's default.
extends: finance
params:
  format: summary
