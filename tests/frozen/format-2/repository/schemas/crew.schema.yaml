properties:
  model: {type: string}
  tasks: {type: object}
  tools: {type: array}
  answer: {type: object}
  limits: {type: object, default: {soft: 1, hard: 2}}
