name: Acme
default: true
extends: [base, _shared/companies/acme/brand]
params:
  model: large
  houseRules: "{{ brandName }} ships within two days, so give a delivery date."
  mcpServers:
    orders: {url: "https://orders.acme.example.com/mcp"}
append:
  guardrails: [Never promise a refund.]
  tools:
    - {name: find_order, description: Find an order by its number., server: orders}
