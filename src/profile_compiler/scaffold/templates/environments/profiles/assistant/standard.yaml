name: Standard
default: true  # A caller who asks for no profile gets this one.
params:
  model: large
environments:  # What differs. The profile is validated in each environment.
  dev:
    params:
      model: small
      apiUrl: https://dev.api.example.com
  staging:
    params:
      apiUrl: https://staging.api.example.com
  prod:
    params:
      apiUrl: https://api.example.com
      dryRun: false
