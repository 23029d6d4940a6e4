title: Sales agent
type: object
required: [sfApiKey, sfInstanceUrl, sfApiVersion]
properties:
  sfApiKey:
    description: The customer's Salesforce key.
    type: string
    x-secret: true
  sfInstanceUrl:
    description: The customer's Salesforce address.
    type: string
    format: uri
    x-locked: true
  sfApiVersion:
    description: The Salesforce API version to call.
    type: string
    pattern: ^v\d+\.0$
  hubspotPortal:
    description: The customer's HubSpot portal, if it has one.
    type: string
  maxDiscount:
    description: The largest discount that the agent may offer, in percent.
    type: integer
    minimum: 0
    maximum: 50
    default: 10
    x-locked: true
  brandName:
    description: The name that signs each message.
    type: string
    default: Example Co
