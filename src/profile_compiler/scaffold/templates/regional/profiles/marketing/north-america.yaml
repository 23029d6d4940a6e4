name: North America
default: true  # A caller who asks for no profile gets this one.
extends: base
params:
  region: North America
  currency: USD
  tone: friendly
  compliance: {CCPA: true}  # Maps merge, so GDPR keeps its default.
