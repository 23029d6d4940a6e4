name: Acme
default: true
extends: standard
params:
  preferredLanguage: en-GB
