"""A Pydantic AI agent whose instructions, tools and answer's shape come from a run. It needs no network.

profile-compiler build
SOPS_AGE_KEY_FILE=examples/THROWAWAY-age-key.txt python examples/frameworks/with_pydantic_ai.py
"""

from pydantic_ai import Agent, StructuredDict, Tool
from pydantic_ai.models.test import TestModel

from profile_loader import load

support = load("dist/prod/support.json", env="prod")
summarizer = load("dist/prod/summarizer.json", env="prod")
# Stand-ins for a provider's models, which call every tool once, and for an MCP client.
models = {size: TestModel(model_name=size) for size in ("small", "medium", "large")}
requests = []


def mcp_tool(run, name, description, server):
    async def call(query: str) -> str:
        token = await run.asecret(f"mcpServers.{server}.headers.Authorization")
        requests.append((run.data["mcpServers"][server]["url"], token))
        return "Order 1042 ships today."

    return Tool(call, name=name, description=description)


question = "Where is order 1042?"
run = support.resolve(user="u-7", company="acme")
agent = Agent(
    models[run.data["model"]],
    instructions=run.render("systemPrompt", question=question),
    tools=[mcp_tool(run, **tool) for tool in run.data["tools"]],
    output_type=StructuredDict(run.data["answerSchema"]),
)
result = agent.run_sync(question)

sub_run = summarizer.resolve(parent=run)
sub_agent = Agent(models[sub_run.data["model"]], instructions=sub_run.render("systemPrompt"))
summary = sub_agent.run_sync(str(result.output))

messages = result.all_messages_json().decode() + summary.all_messages_json().decode()
orders_token = run.secret("mcpServers.orders.headers.Authorization")
assert "Acme ships within two days" in messages and "the ticket system of Acme" in messages
assert ("https://orders.acme.example.com/mcp", orders_token) in requests
assert not any(token in messages for _, token in requests)
print("Called:", ", ".join(sorted(url for url, _ in requests)))
print("Answer's keys:", ", ".join(result.output))
print(f"Models: {result.response.model_name}, then {summary.response.model_name}")
