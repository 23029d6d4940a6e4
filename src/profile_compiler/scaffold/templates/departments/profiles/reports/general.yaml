name: General
default: true  # A caller who asks for no profile gets this one.
extends: base
params:
  department: all staff
