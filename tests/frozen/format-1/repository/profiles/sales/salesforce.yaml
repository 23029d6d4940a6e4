name: Salesforce Integration
description: One profile for every customer. The caller's company decides whose record is read.
default: true
params:
  sfApiVersion: v58.0
integrations:
  sfApiKey: {integration: Salesforce, field: APIKey}
  sfInstanceUrl: {integration: Salesforce, field: AccessURL}
  hubspotPortal: {integration: HubSpot, field: PortalID, optional: true}
