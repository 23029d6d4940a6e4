fields:
  AccessURL: https://acme.example.com
environments:
  dev:
    fields: {AccessURL: https://sandbox.acme.example.com}
