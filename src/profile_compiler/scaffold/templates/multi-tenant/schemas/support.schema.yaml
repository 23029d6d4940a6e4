# The agent's parameters, as JSON Schema. After a change, run `profile-compiler editor`.
title: Support agent
type: object
required: [model, systemPrompt, guardrails, brandName, refundLimit]
properties:
  model:
    description: The model that runs the agent. `spare` is another provider's, for an outage.
    enum: [small, medium, large, spare]
    x-locked: true  # Callers cannot override it.
  systemPrompt:
    description: A template, which `run.render("systemPrompt", ...)` fills in.
    type: string
    x-template: jinja
  guardrails:
    description: What the agent must never do.
    type: array
    items: {type: string}
    x-locked: true
  brandName:
    description: The name that signs each answer.
    type: string
  tone:
    description: The voice of the answers.
    enum: [formal, friendly]
    default: friendly
  tools:
    description: What the agent may call.
    type: array
    items: {enum: [search, orders, sql]}
    x-locked: true
  refundLimit:
    description: The largest refund that the agent may grant on its own.
    type: integer
    minimum: 0
    x-locked: true
  helpdeskUrl:
    description: The company's help desk, if it has one.
    type: string
    format: uri
    x-locked: true
  apiKey:
    description: The key of the company's help desk.
    type: string
    x-secret: true  # Set it with `profile-compiler secrets set`.
