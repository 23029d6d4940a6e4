title: Summarizer, the support agent's sub-agent
type: object
required: [model, systemPrompt]
x-from-parent: false
properties:
  model: {$ref: _shared/model.json}
  brandName:
    description: Whom the support agent answered for.
    type: string
    default: Example Co
    x-from-parent: true
  systemPrompt:
    description: The agent's instructions.
    type: string
    x-template: braces
