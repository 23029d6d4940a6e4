name: North America Division
tags: [region]
default: true
priority: 20
extends: base
params:
  region: NA
  currency: USD
  timezone: America/New_York
  marketingBudget: 1000000
  targetAudience: [B2B, Enterprise]
  complianceRules:
    CCPA: true
environments:
  dev:
    params: {marketingBudget: 1200}
experiments:
  playful-tone:
    playful: {share: 20, params: {tone: playful}}
