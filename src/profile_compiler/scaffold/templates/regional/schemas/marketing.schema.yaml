# The agent's parameters, as JSON Schema. After a change, run `profile-compiler editor`.
title: Marketing agent
type: object
required: [region, currency, budget]
properties:
  region:
    description: The market that campaigns are for.
    type: string
  currency:
    description: A three-letter currency code, such as EUR.
    type: string
    pattern: ^[A-Z]{3}$
  budget:
    description: The most that one campaign may cost.
    type: integer
    minimum: 0
  tone:
    description: The voice of the copy.
    enum: [professional, friendly, playful]
    default: professional
  compliance:
    description: The privacy laws that apply.
    type: object
    properties:
      GDPR: {type: boolean}
      CCPA: {type: boolean}
    additionalProperties: false
    default: {GDPR: false, CCPA: false}
    x-locked: true  # Callers cannot override it.
  apiKey:
    description: The key of the e-mail service.
    type: string
    x-secret: true  # Set it with `profile-compiler secrets set`.
