- name: Europe can be asked for by name, and keeps to the GDPR
  given: {profile: Europe Division, env: prod}
  expect:
    profile: europe
    reason: explicit
    data: {currency: EUR, complianceRules: {GDPR: true}}

- name: a caller cannot switch the GDPR off
  given:
    profile: europe
    data: {complianceRules: {GDPR: false}}
  expect: {error: DataError}

- name: a misspelt profile does not fall through to North America
  given: {profile: eruope}
  expect: {error: ProfileNotFound}

- name: text messages are brief, and festive until Boxing Day ends
  given: {profile: europe, context: {channel: sms}, now: 2030-12-26T23:00:00Z}
  expect:
    data: {outputFormat: brief, tone: festive}
