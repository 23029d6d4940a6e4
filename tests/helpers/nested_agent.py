"""An agent with secrets and locks inside its parameters."""

TOKEN = "mcpServers.crm.headers.Authorization"
SECRET = {"type": "string", "x-secret": True}
SERVER = {
    "type": "object",
    "required": ["url"],
    "additionalProperties": False,
    "properties": {
        "url": {"type": "string", "x-locked": True},
        "timeout": {"type": "integer"},
        "tools": {"type": "array"},
        "headers": {"properties": {"Authorization": SECRET | {"pattern": "^Bearer "}}},
    },
}
# As pydantic writes `db: Database | None = None`.
DATABASE = {
    "type": "object",
    "required": ["host", "password"],
    "properties": {"host": {"type": "string"}, "password": SECRET | {"minLength": 8}},
}
SCHEMA = {
    "type": "object",
    "properties": {
        "model": {"type": "string", "default": "small", "x-from-parent": False},
        "tone": {"type": "string", "default": "calm"},
        "mcpServers": {"type": "object", "additionalProperties": {"$ref": "#/$defs/Server"}},
        "db": {"anyOf": [{"$ref": "#/$defs/Database"}, {"type": "null"}], "default": None},
        "keys": {"properties": {"pin": {"type": "integer", "x-secret": "shared", "x-locked": True}}},
    },
    "$defs": {"Server": SERVER, "Database": DATABASE},
}
CRM = {"url": "https://crm.example.com", "timeout": 5}
BASE = {"default": True, "params": {"mcpServers": {"crm": CRM}}}


def with_nested_agent(repo, age_key):
    repo.write(
        {"profile-compiler.yaml": {}, "schemas/bot.schema.json": SCHEMA, "profiles/bot/base.yaml": BASE}
    )
    repo.allow(age_key.public)
    return repo
