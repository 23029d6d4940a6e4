name: Globex
tags: [customer]
default: true
extends: north-america
unset: [mailerApiKey]  # Globex sends its own mail, and the firm's key is not for customers.
params:
  brandName: Globex
  marketingBudget: 300000
  targetAudience: [B2C]
