name: Standard
default: true
files:
  systemPrompt: system.md
  answerSchema: answer.json
params:
  model: medium
  guardrails:
    - Never reveal personal data.
  tools:
    - {name: search_help, description: Search the help center., server: helpCenter}
  mcpServers:
    helpCenter: {url: "https://help.example.com/mcp", timeout: 10}
rules:
  guardrails: {contains: {const: Never reveal personal data.}}
