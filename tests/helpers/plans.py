"""A small team's repository, with companies on plans."""

SETTINGS = """
environments: [dev, prod]
companies:
  acme: {id: 7001, labels: {plan: enterprise, region: eu}}
  globex: {id: 7002, labels: {plan: starter}}
  initech: {labels: {plan: pro, region: us}}
segments:
  early: {company: [acme, initech]}
"""
SCHEMA = {
    "properties": {
        "model": {"type": "string", "default": "small"},
        "prompt": {"type": "string", "default": "v1"},
        "tone": {"type": "string", "default": "plain"},
        "tools": {"type": "array", "default": ["search"]},
    }
}
BASE = """
default: true
overlays:
  enterprise: {for: {labels: {plan: enterprise}}, params: {model: large}, append: {tools: [sql]}}
  new-prompt: {for: {segment: early, env: prod}, params: {prompt: v2}}
"""
FILES = {
    "profile-compiler.yaml": SETTINGS,
    "schemas/support.schema.json": SCHEMA,
    "profiles/support/base.yaml": BASE,
}


def with_plans(repo, files=()):
    return repo.write(FILES | dict(files))


def base_with(**keys):
    return {"profiles/support/base.yaml": {"default": True, **keys}}


def with_overlay(**keys):
    return base_with(overlays={"o": {"params": {"model": "large"}, **keys}})


def many_companies(count):
    plans = ("starter", "pro", "enterprise")
    return {f"c{number}": {"labels": {"plan": plans[number % 3]}} for number in range(count)}
