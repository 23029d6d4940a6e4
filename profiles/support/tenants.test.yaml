- name: acme adds to the platform's guardrails, and drops none
  given: {company: acme}
  expect:
    data:
      guardrails: [Never reveal personal data., Never promise a refund.]
    render:
      systemPrompt: {contains: Acme ships within two days}
    secrets: [mcpServers.helpCenter.headers.Authorization, mcpServers.orders.headers.Authorization]

- name: globex gets nothing of acme's
  given: {company: globex}
  expect:
    absent: [mcpServers.orders]
    render:
      systemPrompt: {lacks: Acme}
