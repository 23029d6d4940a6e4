name: Europe
extends: base
params:
  region: Europe
  currency: EUR
  budget: 8000
  compliance: {GDPR: true}
rules:  # No profile that extends this one can break them.
  compliance.GDPR: {const: true}
