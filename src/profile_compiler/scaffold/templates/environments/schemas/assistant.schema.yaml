# The agent's parameters, as JSON Schema. After a change, run `profile-compiler editor`.
title: Assistant
type: object
required: [model, apiUrl]
properties:
  model:
    description: The language model to call.
    type: string
  apiUrl:
    description: The service that the agent's tools call.
    type: string
    format: uri
    x-locked: true  # Callers cannot override it.
  maxSteps:
    description: How many tool calls one run may make.
    type: integer
    minimum: 1
    default: 10
  dryRun:
    description: Whether the agent only describes its actions.
    type: boolean
    default: true
    x-locked: true
  apiKey:
    description: The key of the service.
    type: string
    x-secret: true  # Each environment can have its own, as in standard.prod.sops.yaml.
