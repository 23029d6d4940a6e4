name: Standard
default: true
params:
  model: small
  systemPrompt: Sum up this conversation in one line, for the ticket system of {brandName}.
