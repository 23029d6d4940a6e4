abstract: true
extends: [base, plan]
params:
  tasks:
    check: Check it for Acme. Check it for Acme. Check it for Acme. Check it for Acme. Check it for Acme. Check it for Acme. Check it for Acme. Check it for Acme. Check it for Acme. Check it for Acme. Check it for Acme. Check it for Acme.
