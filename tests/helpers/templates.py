"""An agent whose prompts are parameters."""

from helpers.small_agent import SCHEMA


def with_templates(repo, syntax="jinja", **profiles):
    """The agent `a`: the small agent's parameters, the templates `system`, `extra` and `tasks`, one input."""
    templates = {name: {"x-template": syntax} for name in ("system", "extra", "tasks")}
    plain = {"id": {"type": "string", "x-locked": True}}
    return repo.write(
        {
            "profile-compiler.yaml": "external_integrations: {Hub: {public: [Portal]}}",
            "schemas/a.schema.json": {"properties": SCHEMA["properties"] | templates | plain},
            "profiles/a/_agent.yaml": {"inputs": ["topic"]},
            **{f"profiles/a/{slug}.yaml": content for slug, content in profiles.items()},
        }
    )
