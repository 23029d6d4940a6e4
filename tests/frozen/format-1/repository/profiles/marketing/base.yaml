description: What every marketing profile starts from.
abstract: true
params:
  targetAudience: [B2B]
  complianceRules:
    CCPA: false
    GDPR: false
computed:
  monthlyBudget: params.marketingBudget / 12.0
overlays:
  holiday:
    starts: 2030-12-01
    expires: 2030-12-26
    params: {tone: festive}
  sms:
    when: context.channel == "sms"
    params: {outputFormat: brief}
