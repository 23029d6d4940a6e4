description: Carries out tasks through a service.
# Every profile must have each variable of these prompts, except the inputs, which callers pass.
prompts: [prompts/assistant.md]
inputs: [task]
