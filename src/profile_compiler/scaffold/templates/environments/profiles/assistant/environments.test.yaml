# Run these with `profile-compiler test`.
- name: development changes nothing, and uses the small model
  given: {env: dev}
  expect:
    data: {model: small, dryRun: true}

- name: staging changes nothing
  given: {env: staging}
  expect:
    data: {model: large, dryRun: true}

- name: a child inherits its parent's production values
  given: {env: prod, profile: Thorough}
  expect:
    data: {apiUrl: "https://api.example.com", dryRun: false, maxSteps: 50}
