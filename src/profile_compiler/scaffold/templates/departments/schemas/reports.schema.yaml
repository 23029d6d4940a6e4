# The agent's parameters, as JSON Schema. After a change, run `profile-compiler editor`.
title: Reports agent
type: object
required: [department, dataSources]
properties:
  department:
    description: Who the reports are for.
    type: string
  dataSources:
    description: The data that the agent may read.
    type: array
    items: {type: string}
    minItems: 1
    x-locked: true  # Callers cannot override it.
  format:
    description: The form of a report.
    enum: [summary, table, slides]
    default: summary
  maxPages:
    description: The longest that a report may be.
    type: integer
    minimum: 1
    default: 5
  apiKey:
    description: The key of the data warehouse.
    type: string
    x-secret: true  # Set it with `profile-compiler secrets set`.
