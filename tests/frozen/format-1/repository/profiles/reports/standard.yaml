name: Standard
default: true
params:
  outputFormat: brief
  preferredLanguage: en-US
