default: true
extends: _shared/plans
params:
  queues: [billing, technical, other]
files:
  systemPrompt: /prompts/triage.md
overlays:
  abuse-queue:  # A rollout: to the early customers, and in dev to all.
    for: [{segment: early}, {env: dev}]
    append: {queues: [abuse]}
