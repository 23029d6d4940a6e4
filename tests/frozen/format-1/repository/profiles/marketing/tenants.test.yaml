- name: Globex cannot ask for Acme's profile
  given: {company: globex, profile: companies/acme/default}
  expect: {error: ProfileNotFound}

- name: Globex does not get the firm's mail key
  given: {company: globex}
  expect:
    profile: companies/globex/default
    absent: [mailerApiKey]
