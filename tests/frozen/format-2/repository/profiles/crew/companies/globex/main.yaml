default: true
extends: base
append: {tools: [crm]}
overlays:
  own: {starts: 2100-01-01, params: {model: tiny}}
