name: Globex
default: true
extends: standard
params:
  brandName: Globex
  tone: formal
