abstract: true
params: {model: large}
