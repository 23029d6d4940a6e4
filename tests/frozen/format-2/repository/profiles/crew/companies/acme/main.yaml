default: true
extends: companies/acme/parent
unset: [tasks.edit]
remove: {tools: [mail]}
