default: true
user: ann
extends: companies/acme/main
params: {limits: {soft: 1.0}}
