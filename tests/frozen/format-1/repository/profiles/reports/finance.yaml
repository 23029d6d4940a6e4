name: Finance
tags: [department]
extends: standard
params:
  outputFormat: detailed
computed:
  fiscalQuarter: {function: fiscal_quarter, args: {startMonth: 4}}
