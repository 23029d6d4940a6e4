# Each agent's base extends this, and takes the parameters that its schema has.
params:  # The starter plan, and any caller with no company.
  model: small
  guardrails: [Never reveal personal data.]
  refundLimit: 20
  tools: [search]
overlays:  # A plan is a label in profile-compiler.yaml, and an overlay here.
  pro:
    for: {labels: {plan: pro}}
    params: {model: medium, refundLimit: 50}
    append: {tools: [orders]}
  enterprise:
    for: {labels: {plan: enterprise}}
    params: {model: large, refundLimit: 200}
    append: {tools: [orders, sql]}
