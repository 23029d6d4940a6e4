- name: one profile reads the record of the caller's company
  given:
    company: globex
    integrations: {HubSpot: {PortalID: "4711"}}
  expect:
    profile: salesforce
    data: {sfInstanceUrl: https://globex.example.com, hubspotPortal: "4711"}

- name: a caller with no company has no record to read
  expect: {error: IntegrationError}
