"""One agent, sold on two plans, with a little of everything that decides who gets a value."""

SCHEMA = {
    "properties": {
        "model": {"type": "string", "default": "small"},
        "size": {"type": "number"},
        "code": {},
        "budget": {"type": "number"},
        "tools": {"type": "array", "x-key": "name", "items": {"type": "object"}},
        "limits": {"type": "object"},
        "region": {"type": "string"},
        "token": {"type": "string", "x-secret": "shared"},
    }
}

FILES = {
    "profile-compiler.yaml": """
        environments: [dev, prod]
        key_order: written
        companies:
          acme: {labels: {plan: big}}
          globex: {labels: {plan: small}}
          initech: {labels: {plan: big}}
          hooli: {labels: {plan: big}, active: false}
    """,
    "schemas/a.schema.json": SCHEMA,
    "profiles/a/base.yaml": """
        default: true
        params:
          size: 12
          code: "1234"
          tools: [{name: search}]
          limits: {rate: 1, gpt-4.1: 2}
        computed:
          budget: params.size * 2.0
        environments:
          prod: {params: {size: 30}}
        overlays:
          big:
            for: {labels: {plan: big}}
            params: {model: large}
            append: {tools: [{name: sql}]}
          gone: {expires: 2001-01-01, params: {model: old}}
          later: {starts: 2999-01-01, params: {model: next}}
    """,
    "profiles/a/companies/initech/own.yaml": """
        extends: base
        default: true
        params: {model: pinned, code: 1234}
    """,
}
