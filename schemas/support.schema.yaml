title: Support agent
type: object
required: [model, systemPrompt, guardrails, tools, mcpServers, answerSchema]
properties:
  model: {$ref: _shared/model.json}
  brandName:
    description: Whom the agent answers for.
    type: string
    default: Example Co
  systemPrompt:
    description: The agent's instructions.
    type: string
    x-template: jinja
  houseRules:
    description: The customer's own paragraph in the instructions.
    type: string
    x-template: jinja
    default: ""
  guardrails:
    description: What the agent must never do.
    type: array
    items: {type: string}
    x-locked: true
  tools:
    description: What the agent may call, and on which MCP server.
    type: array
    x-key: name
    x-locked: true
    items:
      type: object
      required: [name, description, server]
      additionalProperties: false
      properties:
        name: {type: string, pattern: "^[a-z_]+$"}
        description: {type: string}
        server: {type: string}
  mcpServers:
    description: The MCP servers, by name. The help center is everyone's; any other is a customer's own.
    type: object
    properties:
      helpCenter:
        $ref: "#/$defs/server"
        properties:
          headers:
            properties:
              Authorization: {type: string, x-secret: shared}
    additionalProperties:
      $ref: "#/$defs/server"
      properties:
        headers:
          properties:
            Authorization: {type: string, x-secret: true}
  answerSchema:
    description: The JSON Schema of the agent's answer. The model writes its keys in this order.
    type: object
    x-locked: true
$defs:
  server:
    type: object
    required: [url, headers]
    additionalProperties: false
    properties:
      url: {type: string, format: uri, x-locked: true}
      timeout: {description: In seconds., type: integer, minimum: 1}
      headers: {type: object, required: [Authorization]}
