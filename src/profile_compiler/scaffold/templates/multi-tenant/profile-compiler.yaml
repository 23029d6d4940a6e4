# The repository's settings. Every key is optional.

# Each gets its own bundles, in dist/ENV/. Commands take the first unless --env names another.
environments: [dev, prod]

# The newest bundle format that your loaders read, and the extras that they have. To need more is an error.
loaders: {format: 2, extras: [jinja]}

# A map reaches the agent with its keys in the order that they are written.
key_order: written

# Named groups of callers, for any `for`.
segments:
  early: {company: [globex, hooli]}  # They agreed to get changes first.

# Rules that bind all that a caller can be served, in every agent that has the parameter.
policies:
  privacy:
    rules:
      guardrails: {contains: {const: Never reveal personal data.}}
  starter:
    for: {labels: {plan: starter}}
    rules:
      model: {enum: [small, spare]}
      refundLimit: {maximum: 20}

# One line for each customer. Callers name one as here, or by an `id` that you give it.
# What each plan gives is in profiles/_shared/plans.yaml.
companies:
  acme: {labels: {plan: enterprise}}
  globex: {labels: {plan: pro}}
  hooli: {labels: {plan: pro}}
  initech: {labels: {plan: starter}}
  soylent: {labels: {plan: starter}}
  stark: {labels: {plan: enterprise}}
  umbrella: {labels: {plan: starter}}
  wonka: {labels: {plan: starter}}
