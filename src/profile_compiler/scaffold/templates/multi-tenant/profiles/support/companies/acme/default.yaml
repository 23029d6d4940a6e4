# Only acme's callers see what lies in a companies/acme/ folder.
name: Acme
default: true
extends: standard
params:
  brandName: Acme
  refundLimit: 100
