name: John's Preferences
user: u-123
default: true
extends: standard
params:
  outputFormat: detailed
  includeCharts: true
  maxResultsPerPage: 50
  preferredLanguage: en-US
  notificationEmail: john@example.com
