description: Answers each company's customers.
# Every profile must have each variable of these prompts, except the inputs, which callers pass.
prompts: [prompts/support.md]
inputs: [message]
