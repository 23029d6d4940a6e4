name: Acme
tags: [customer]
default: true
extends: [europe, _shared/companies/acme/brand]
params:
  region: UK
  currency: GBP
  marketingBudget: 120000
