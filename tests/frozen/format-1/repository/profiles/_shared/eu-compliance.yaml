description: What every profile that serves people in Europe must follow.
params:
  complianceRules:
    GDPR: true
rules:
  complianceRules.GDPR: {const: true}
