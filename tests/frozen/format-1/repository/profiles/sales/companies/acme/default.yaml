name: Acme
default: true
extends: [salesforce, _shared/companies/acme/brand]
params:
  maxDiscount: 15
