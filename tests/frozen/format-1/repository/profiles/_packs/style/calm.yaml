params:
  tone: friendly
  outputFormat: brief
