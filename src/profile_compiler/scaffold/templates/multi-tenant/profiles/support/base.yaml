default: true  # Every customer starts from this.
extends: _shared/plans
params:
  brandName: Customer Support
integrations:  # Read from the record of the caller's company, under profiles/_integrations/.
  helpdeskUrl: {integration: Helpdesk, field: URL, optional: true}
rules:  # No profile that extends this one can break them.
  refundLimit: {maximum: 500}
files:
  systemPrompt: /prompts/support.md
