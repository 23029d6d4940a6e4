description: Answers questions with reports.
# Every profile must have each variable of these prompts, except the inputs, which callers pass.
prompts: [prompts/reports.md]
inputs: [question]
