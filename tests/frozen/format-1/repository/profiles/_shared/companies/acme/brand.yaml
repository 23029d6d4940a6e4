description: Acme's voice, for every agent that has one.
params:
  brandName: Acme
  tone: friendly
