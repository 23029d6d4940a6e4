# The example: a small firm that runs its agents for its own divisions and for two customers.
environments: [dev, prod]
companies:
  acme: {id: 6F9619FF-8B86-D011-B42D-00C04FC964FF}
  globex: {id: 2C1B7A40-5E3D-4F6A-9B21-7D8E0A4C5F13}
external_integrations:
  HubSpot: {public: [PortalID]}
