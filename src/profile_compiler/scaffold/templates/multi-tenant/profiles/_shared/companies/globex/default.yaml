name: Globex
default: true
params:
  brandName: Globex
  tone: formal
