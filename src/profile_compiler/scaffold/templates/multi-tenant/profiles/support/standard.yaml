name: Standard
default: true  # For every company that has no default of its own.
params:
  brandName: Customer Support
  refundLimit: 20
integrations:  # Read from the record of the caller's company, under profiles/_integrations/.
  helpdeskUrl: {integration: Helpdesk, field: URL, optional: true}
rules:  # No profile that extends this one can break them.
  refundLimit: {maximum: 500}
