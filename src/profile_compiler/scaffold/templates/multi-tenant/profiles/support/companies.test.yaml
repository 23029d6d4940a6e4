# Run these with `profile-compiler test`.
- name: a company gets its own default and its own help desk
  given: {company: acme}
  expect:
    profile: companies/acme/default
    data: {refundLimit: 100, helpdeskUrl: "https://help.acme.example"}

- name: a caller with no company gets the standard profile
  given: {user: u-1}
  expect: {profile: standard, reason: agent-default}

- name: one company cannot ask for another's profile
  given: {company: globex, profile: companies/acme/default}
  expect: {error: ProfileNotFound}
