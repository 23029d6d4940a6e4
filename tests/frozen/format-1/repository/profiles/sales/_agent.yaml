description: Answers questions about a customer's deals, from the customer's own CRM.
prompts:
  - {path: prompts/sales.txt, syntax: braces}
inputs: [question]
