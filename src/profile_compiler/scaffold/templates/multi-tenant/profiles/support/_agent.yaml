description: Answers each company's customers.
inputs: [message]  # What callers pass to the prompt. Every other variable must be a parameter.
context:  # What callers may pass as `context`.
  drill: {type: boolean}
overlays:  # Laid last, over every profile. No customer's own value holds against them.
  outage:
    for: {context: {drill: true}}  # In an outage, delete this line.
    params: {model: spare}
