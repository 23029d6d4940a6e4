# All that is acme's own. Only its callers see what lies in a companies/acme/ folder.
name: Acme
default: true  # In every agent: the agent's default, and then this file.
params:
  brandName: Acme
append:
  guardrails: [Never name a competitor.]
agents:  # What holds for one agent only.
  support:
    params:
      refundLimit: 300  # A customer's own value beats its plan's.
  triage:
    append:
      queues: [key-accounts]
