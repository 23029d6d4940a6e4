"""A LangGraph graph whose context is a run, which gives it its instructions and tools. It needs no network.

profile-compiler build
SOPS_AGE_KEY_FILE=examples/THROWAWAY-age-key.txt python examples/frameworks/with_langgraph.py
"""

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, SystemMessage
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.runtime import Runtime

from profile_loader import Run, load

profiles = load("dist/prod/support.json", env="prod")
# Stand-ins for a provider's model and for an MCP client.
tool_call = AIMessage("", tool_calls=[{"name": "find_order", "args": {"query": "1042"}, "id": "call-1"}])
model = GenericFakeChatModel(messages=iter([tool_call, "It ships today."]))
prompts = []
requests = []


def mcp_tool(run, name, description, server):
    def call(query: str) -> str:
        token = run.secret(f"mcpServers.{server}.headers.Authorization")
        requests.append((run.data["mcpServers"][server]["url"], token))
        return f"Order {query} ships today."

    return StructuredTool.from_function(call, name=name, description=description)


def tools_of(run):
    return [mcp_tool(run, **tool) for tool in run.data["tools"]]


def ask_model(state: MessagesState, runtime: Runtime[Run]):
    prompt = runtime.context.render("systemPrompt", question=state["messages"][0].content)
    prompts.append(prompt)
    # A provider's model takes them with `bind_tools`.
    tools = tools_of(runtime.context)
    return {"messages": [model.invoke([SystemMessage(prompt), *state["messages"]], tools=tools)]}


def call_tools(state: MessagesState, runtime: Runtime[Run]):
    return ToolNode(tools_of(runtime.context)).invoke(state)


builder = StateGraph(MessagesState, context_schema=Run)
builder.add_node("model", ask_model).add_node("tools", call_tools)
builder.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
saver = InMemorySaver()
graph = builder.compile(checkpointer=saver)

run = profiles.resolve(user="u-7", company="acme")
thread = {"configurable": {"thread_id": run.id}}
result = graph.invoke({"messages": [("user", "Where is order 1042?")]}, thread, context=run)

token, checkpoints = run.secret("mcpServers.orders.headers.Authorization"), repr(list(saver.list(thread)))
assert "Acme ships within two days" in prompts[0] and "Never promise a refund." in prompts[0]
assert requests == [("https://orders.acme.example.com/mcp", token)]
assert "Order 1042 ships today." in checkpoints
assert token not in checkpoints + repr(result) + repr(prompts)
print("Prompt:", prompts[0].splitlines()[0])
print("Called:", requests[0][0])
print("Answer:", result["messages"][-1].content)
