name: Sales
extends: base
params:
  department: Sales
  dataSources: [wiki, crm]
  format: slides
