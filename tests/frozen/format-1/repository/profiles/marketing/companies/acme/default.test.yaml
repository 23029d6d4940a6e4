- name: an Acme user gets Acme's default
  given: {user: u-1, company: acme}
  expect:
    profile: companies/acme/default
    reason: company-default
    data: {currency: GBP, brandName: Acme}
    secrets: [mailerApiKey]
