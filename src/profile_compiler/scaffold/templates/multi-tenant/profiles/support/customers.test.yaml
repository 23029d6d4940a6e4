# Run these with `profile-compiler test`.
- name: a customer with no file gets its plan
  given: {company: stark}
  expect:
    profile: base
    overlays: {enterprise: true}
    data: {refundLimit: 200, tools: [search, orders, sql]}

- name: a customer's own file comes on top of its plan
  given: {company: acme}
  expect:
    profile: companies/acme/default
    data: {refundLimit: 300, tools: [search, orders, sql]}
    render:
      systemPrompt: {contains: [Acme, "https://help.acme.example", Never name a competitor.]}

- name: a caller with no company gets the starter plan
  given: {user: u-1}
  expect:
    reason: agent-default
    data: {refundLimit: 20, tools: [search]}

- name: one company cannot ask for another's profile
  given: {company: globex, profile: companies/acme/default}
  expect: {error: ProfileNotFound}

- name: a drill gets the spare model, whatever the plan
  given: {company: acme, context: {drill: true}}
  expect:
    data: {model: spare}
