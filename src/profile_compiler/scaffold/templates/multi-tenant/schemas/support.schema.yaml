# The agent's parameters, as JSON Schema. After a change, run `profile-compiler editor`.
title: Support agent
type: object
required: [brandName, refundLimit]
properties:
  brandName:
    description: The name that signs each answer.
    type: string
  tone:
    description: The voice of the answers.
    enum: [formal, friendly]
    default: friendly
  refundLimit:
    description: The largest refund that the agent may grant on its own.
    type: integer
    minimum: 0
    x-locked: true  # Callers cannot override it.
  helpdeskUrl:
    description: The company's help desk, if it has one.
    type: string
    format: uri
    x-locked: true
  apiKey:
    description: The key of the company's help desk.
    type: string
    x-secret: true  # Set it with `profile-compiler secrets set`.
