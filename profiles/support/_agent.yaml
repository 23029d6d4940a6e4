description: Answers the questions of a customer's own customers.
inputs: [question]
