name: Europe Division
tags: [region]
priority: 10
extends: [base, _shared/eu-compliance]
params:
  region: EU
  currency: EUR
  timezone: Europe/London
  marketingBudget: 800000
  targetAudience: [B2B, SMB]
environments:
  dev:
    params: {marketingBudget: 1200}
