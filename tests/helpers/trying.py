"""An agent for the Try page, and an application whose functions and lookups are real."""

from helpers.pages import small_repository

SETTINGS = {
    "companies": {
        "acme": {"id": "6F9619FF-8B86-D011-B42D-00C04FC964FF", "labels": {"plan": "pro"}},
        "globex": {"labels": {"plan": "starter"}},
        "initech": {"active": False},
    },
    "external_integrations": {"Billing": {"public": ["Seats"]}},
}
PROMPT = (
    "{{ 'Urgent' if urgent else 'Calm' }}, {{ age + 1 }}, {{ topics | join('+') }}, {{ note | tojson }}."
    " {{ tone }} Q{{ quarter }}/{{ taxQuarter }} {{ budget }}"
)
PROPERTIES = {
    "prompt": {"type": "string", "x-template": "jinja"},
    "tone": {"type": "string", "default": "plain"},
    "marks": {"type": "array", "default": []},
    "urgent": {"type": "boolean"},
    "topics": {"type": "array", "items": {"type": "string"}},
    "apiKey": {"type": "string", "x-secret": True},
    **{name: {"type": "integer"} for name in ("age", "quarter", "taxQuarter", "seats", "budget")},
}
AIMS = {
    "pro": {"for": {"labels": {"plan": "pro"}}},
    "text-ticket": {"for": {"context": {"ticket": "1042"}}},
    "number-ticket": {"for": {"context": {"ticket": 1042}}},
    "dotted": {"for": {"context": {"app.name": "kiosk"}}},
    "gold": {"when": 'has(context.account) && context.account["tier"] == "gold"'},
    "large": {"when": "context.account.size >= 100"},
    "half": {"share": 50},
    "later": {"starts": "2031-03-01"},
}
BASE = {
    "default": True,
    "params": {"prompt": PROMPT},
    "computed": {
        "quarter": {"function": "quarter", "args": {"start": 1}},
        "taxQuarter": {"function": "quarter", "args": {"start": 4}},
    },
    "overlays": {name: aim | {"append": {"marks": [name]}} for name, aim in AIMS.items()},
    "experiments": {"voice": {"warm": {"share": 50, "params": {"tone": "warm"}}}},
}
PROFILES = {
    "_agent": {"inputs": ["urgent", "age", "topics", "note"]},
    "base": BASE | {"params": {"prompt": PROMPT, "budget": 0}},
    "off": {"extends": "base", "active": False},
    "billed": {
        "extends": "base",
        "integrations": {"seats": {"integration": "Billing", "field": "Seats"}},
        "computed": {"budget": "params.seats * 10"},
    },
    "users/ann": {"user": "ann", "extends": "base", "default": True, "params": {"budget": 5}},
    "companies/acme/default": {"extends": "billed", "default": True, "name": "Acme's own"},
}


def helpdesk(repo, **profiles):
    return small_repository(repo.write({"profile-compiler.yaml": SETTINGS}), PROPERTIES, PROFILES | profiles)


def quarter(scope, start):
    return (scope["now"].month - start) % 12 // 3 + 1


def look_up(company, integration, field):
    return {("acme", "Billing", "Seats"): 12}.get((company, integration, field))


def application(repo):
    return repo.load("bot", functions={"quarter": quarter}, integrations=look_up)
