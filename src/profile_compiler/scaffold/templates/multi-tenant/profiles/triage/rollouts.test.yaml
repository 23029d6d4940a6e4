- name: an early customer has the new queue
  given: {company: hooli, env: prod}
  expect:
    overlays: {abuse-queue: true}
    data: {queues: [billing, technical, other, abuse]}

- name: acme does not have it in production yet
  given: {company: acme, env: prod}
  expect:
    overlays: {abuse-queue: false}

- name: everyone has it in dev
  given: {company: acme, env: dev}
  expect:
    overlays: {abuse-queue: true}
