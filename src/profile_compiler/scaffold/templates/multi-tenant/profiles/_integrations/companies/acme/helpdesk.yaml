# Secret fields go in helpdesk.sops.yaml, beside this file.
fields:
  URL: https://help.acme.example
