# The agent's parameters, as JSON Schema. After a change, run `profile-compiler editor`.
title: Translator
type: object
required: [model, systemPrompt, guardrails]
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
  tone:
    description: The voice of the answers.
    enum: [formal, friendly]
    default: friendly
