name: Finance
extends: base
params:
  department: Finance
  dataSources: [wiki, ledger]  # A list replaces the inherited one.
  format: table
  maxPages: 20
