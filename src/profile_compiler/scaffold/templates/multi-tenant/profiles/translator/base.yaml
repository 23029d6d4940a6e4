default: true
extends: _shared/plans
files:
  systemPrompt: /prompts/translator.md
