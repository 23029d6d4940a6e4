description: Plans campaigns and writes their copy.
# Every profile must have each variable of these prompts, except the inputs, which callers pass.
prompts: [prompts/marketing.md]
inputs: [topic]
