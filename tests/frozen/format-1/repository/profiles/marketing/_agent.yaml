description: Plans campaigns and writes their copy.
prompts:
  - prompts/marketing.md
inputs: [topic]
