# Run these with `profile-compiler test`.
- name: a user with no profile of their own gets the general one
  given: {user: u-1}
  expect: {profile: general, reason: agent-default}

- name: a user's preferences go on top of their department's
  given: {user: u-123}
  expect:
    reason: user-default
    data: {department: Finance, format: summary}

- name: a caller cannot add a data source
  given:
    profile: Sales
    data:
      dataSources: [ledger]
  expect: {error: DataError}
