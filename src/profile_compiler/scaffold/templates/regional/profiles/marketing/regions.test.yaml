# Run these with `profile-compiler test`.
- name: a caller who asks for nothing gets North America
  given: {}
  expect:
    profile: north-america
    data: {currency: USD, budget: 10000}

- name: Europe follows the GDPR
  given: {profile: Europe}
  expect:
    data:
      compliance: {GDPR: true, CCPA: false}

- name: a caller cannot switch the GDPR off
  given:
    profile: Europe
    data:
      compliance: {GDPR: false}
  expect: {error: DataError}
