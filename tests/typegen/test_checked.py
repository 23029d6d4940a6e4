"""What `types` writes, under the real mypy and tsc."""

import json
import runpy
from enum import Enum
from typing import Annotated, Any, Literal, get_type_hints

import pytest
from pydantic import BaseModel, Field, SecretStr

from helpers.checkers import mypy, tsc
from helpers.repository import Repo

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
SECRET = TEXT | {"x-secret": True}
ODD_KEYS = [
    "class",
    "max-tokens",
    "",
    "10",
    "__proto__",
    "ﬁ",
    'a"b\\',
    "line\nbreak",
    "größe",
    "\u2028\U000e0001",
]
ODD_TEXTS = [
    'Ends */ here, """ and """" and "',
    "C:\\new\\Names\\",
    "type: ignore",
    "mypy: ignore-errors\n@ts-expect-error",
    "One\r\ntwo\u2028three\x00\u202e\x0c",
]


def a_map(required=(), /, **properties):
    return {"type": "object", "required": list(required), "properties": properties}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


PLAIN = {
    "properties": {
        "model": {"enum": ["small", "large"]},
        "mixed": {"enum": ["a", 1, True, None, 1.5, 2**60]},
        "limit": {"type": ["integer", "null"]},
        "limits": a_map(["daily"], daily=a_map(tokens=WHOLE, cost={"type": "number"})),
        "weights": {"type": "object", "additionalProperties": {"type": "number"}},
        "labels": {"type": "object", "patternProperties": {"^x-": TEXT}},
        "price": {"$ref": "_shared/money.json"},
        "store": {
            "oneOf": [
                a_map(["kind", "path"], kind={"const": "file"}, path=TEXT),
                a_map(["kind", "port"], kind={"const": "api"}, port=WHOLE, token=SECRET),
            ]
        },
        "tree": ref("node"),
        "json": ref("json"),
        "named": {"allOf": [ref("node"), a_map(["title"], title=TEXT)]},
        "narrowed": {"allOf": [{"enum": ["a", "b", 1]}, TEXT]},
        "point": {"type": "array", "prefixItems": [TEXT, WHOLE], "minItems": 2, "items": False},
        "odd": a_map(**{key: WHOLE | {"description": ODD_TEXTS[n % 5]} for n, key in enumerate(ODD_KEYS)}),
        "hiding": a_map(str=TEXT, list={"items": TEXT}, after=TEXT, __private=WHOLE),
        "texts": a_map(**{f"t{n}": TEXT | {"description": text} for n, text in enumerate(ODD_TEXTS)}),
        "apiKey": SECRET,
        "tokens": {"type": "object", "additionalProperties": SECRET},
        "sometimes": TEXT,
        "channels": {"additionalProperties": {"items": a_map(["id"], id=WHOLE, size=WHOLE)}},
        "numbers": ref("numbers"),
        "outline": ref("outline"),
    },
    "if": {"properties": {"model": {"const": "large"}}},
    "then": {"properties": {"effort": WHOLE}},
    "$defs": {
        "outline": {"anyOf": [a_map(below=ref("outline")), {"items": ref("outline")}]},
        "numbers": {"items": {"anyOf": [WHOLE, ref("numbers")]}},
        "node": a_map(["name"], name=TEXT, children={"type": "array", "items": ref("node")}),
        "json": {"anyOf": [TEXT, {"items": ref("json")}, {"additionalProperties": ref("json")}]},
    },
}
PLAIN_VALUES = {
    "model": "small",
    "mixed": 1.5,
    "limit": None,
    "limits": {"daily": {"tokens": 5}},
    "weights": {"a": 0.5},
    "labels": {"x-a": "b"},
    "price": {"amount": 2},
    "store": {"kind": "file", "path": "a"},
    "tree": {"name": "a", "children": [{"name": "b"}]},
    "json": {"a": ["b", {"c": "d"}]},
    "named": {"name": "a", "title": "b"},
    "narrowed": "a",
    "point": ["a", 1],
    "odd": dict.fromkeys(ODD_KEYS, 1),
    "hiding": {"str": "a", "list": ["a"], "after": "a", "__private": 1},
    "tokens": {},
    "channels": {"a": [{"id": 2**60}]},
    "numbers": [[2**60]],
}


class Tone(Enum):
    DRY = "dry"
    WARM = "warm"


class Search(BaseModel):
    kind: Literal["search"]
    depth: int = 3


class Mail(BaseModel):
    kind: Literal["mail"]
    sender: str


class Login(BaseModel):
    user: str
    password: SecretStr | None = Field(None, json_schema_extra={"x-secret": True})


class Step(BaseModel):
    """One step of a plan."""

    say: str
    then: "Step | None" = None


class Model(BaseModel):
    tone: Tone = Tone.DRY
    tools: list[Annotated[Search | Mail, Field(discriminator="kind")]]
    plan: Step
    login: Login
    window: tuple[int, int] = (9, 17)
    extra: dict[str, Any] = {}
    max_turns: int | None = Field(None, alias="max-turns")


MODEL_VALUES = {"tools": [{"kind": "search"}], "plan": {"say": "a"}, "login": {"user": "u"}}
OLD = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "properties": {
        "pair": {"type": "array", "items": [TEXT, WHOLE], "additionalItems": False, "minItems": 1},
        "ignored": {"$ref": "#/definitions/text", "enum": ["never checked"]},
        "inner": {"$ref": "#"},
    },
    "definitions": {"text": TEXT},
}
OPEN = {"additionalProperties": True, "patternProperties": {"^x-": WHOLE}}
AGENTS = {
    "plain": (PLAIN, PLAIN_VALUES),
    "model": (Model.model_json_schema(), MODEL_VALUES),
    "old": (OLD, {"pair": ["a"], "ignored": "b", "inner": {"inner": {"ignored": "c"}}}),
    "2-open": (OPEN, {"anything": 1, "x-size": 2}),
    "empty": ({}, {}),
}
TYPE_NAMES = {name: f"{name.title()}Data" for name in AGENTS} | {"2-open": "Agent2OpenData"}

PYTHON = """
from collections.abc import Mapping
from typing import Any, Literal, assert_type

from model_data import ModelData
from old_data import OldData
from open_data import Agent2OpenData
from plain_data import PlainData, PlainNode, PlainStoreApi
from profile_loader import Profiles, Run, load

profiles: Profiles[PlainData] = load("plain.json")
run = profiles.resolve()
data = run.data
assert_type(data["model"], Literal["small", "large"])
data["modle"]  # WRONG
count: int = data["model"]  # WRONG
data["model"] = "medium"  # WRONG
data["limit"] + 1  # WRONG
assert_type(data["limits"]["daily"]["tokens"], int)
data["limits"]["daily"]["tokns"]  # WRONG
assert_type(data["weights"]["any"], float)
assert_type(data["labels"]["x-any"], str)
assert_type(data["price"]["amount"], float)
data["store"]["port"]  # WRONG
if data["store"]["kind"] == "api":
    assert_type(data["store"], PlainStoreApi)
    assert_type(data["store"]["port"], int)
    data["store"]["token"]  # WRONG
assert_type(data["tree"]["children"][0]["children"][0], PlainNode)
data["tree"]["children"][0]["nmae"]  # WRONG
data["json"] = [{"a": [1]}]  # WRONG
assert_type(data["named"]["title"] + data["named"]["name"], str)
assert_type(data["narrowed"], Literal["a", "b"])
assert_type(data["point"], list[str | int])
assert_type(data["odd"]["max-tokens"] + data["odd"]["class"] + data["hiding"]["__private"], int)
data["odd"]["max_tokens"]  # WRONG
assert_type(data["hiding"]["after"], str)
data["apiKey"]  # WRONG
data["tokens"]["any"]  # WRONG
assert_type(data.get("effort"), int | None)
data["question"]
del data["question"], data["sometimes"]
del data["model"]  # WRONG


def from_pydantic(data: ModelData, old: OldData) -> None:
    assert_type(data["tone"], Literal["dry", "warm"])
    assert_type(data["max-turns"], int | None)
    assert_type(data["window"], list[int])
    assert_type(data["extra"], dict[str, Any])
    assert_type([tool["sender"] for tool in data["tools"] if tool["kind"] == "mail"], list[str])
    data["plan"]["then"]["say"]  # WRONG
    if step := data["plan"].get("then"):
        assert_type(step["say"], str)
    data["login"]["password"]  # WRONG
    assert_type(old["inner"]["inner"]["ignored"], str)


def of_an_open_schema(data: Agent2OpenData) -> None:
    assert_type(data["x-size"], int)
    data["anything"]
    data["anythign"]  # WRONG


async def the_loader(bare: Profiles, bare_run: Run) -> None:
    assert_type((await profiles.aresolve(parent=bare_run)).data, PlainData)
    assert_type(bare.resolve(parent=run).data, dict[str, Any])
    assert_type(bare_run.data, dict[str, Any])
    assert_type(load("plain.json").resolve().data, dict[str, Any])
    unnamed = load("plain.json")
    assert_type(unnamed.resolve().data["anything"], Any)
    of_any_agent: Run[Mapping[str, object]] = run
    of_another: Run[ModelData] = run  # WRONG
"""
TYPESCRIPT = """
import { load } from "profile-loader";
import type { ModelData } from "./model_data";
import type { OldData } from "./old_data";
import type { PlainData, PlainNode } from "./plain_data";

export async function plain() {
  const { data } = await (await load<PlainData>("plain.json")).resolve();
  data.model satisfies "small" | "large";
  data.modle; // WRONG
  data.model satisfies number; // WRONG
  data.model = "medium"; // WRONG
  data.mixed = 1152921504606846976n;
  data.channels["a"][0].id satisfies number; // WRONG
  data.channels["a"][0].size satisfies number | undefined;
  data.limit + 1; // WRONG
  data.limits.daily.tokens satisfies number;
  data.limits.daily.cost satisfies number; // WRONG
  data.limits.daily.tokns; // WRONG
  data.weights["any"] satisfies number;
  data.labels["x-any"] satisfies number; // WRONG
  data.price.amount satisfies number;
  data.store.port; // WRONG
  if (data.store.kind === "api") {
    data.store.port satisfies number;
    data.store.token; // WRONG
  }
  data.tree.children[0].children?.[0] satisfies PlainNode | undefined;
  data.tree.children[0].nmae; // WRONG
  data.json = [{ a: [1] }]; // WRONG
  (data.named.title + data.named.name) satisfies string;
  data.narrowed satisfies "a" | "b";
  data.point satisfies [string, number];
  [data.odd["max-tokens"], data.odd.class, data.odd[""], data.odd["line\\nbreak"]] satisfies number[];
  data.odd["max_tokens"]; // WRONG
  data.apiKey; // WRONG
  data.tokens.any; // WRONG
  data.effort satisfies number | undefined;
  data.sometimes satisfies string; // WRONG
  delete data.question;
  data satisfies Record<string, unknown>;
  (await (await load("plain.json")).resolve()).data.anything satisfies string;
}

export function fromPydantic(data: ModelData, old: OldData) {
  data.tone satisfies "dry" | "warm";
  data["max-turns"] satisfies number | null;
  data.window satisfies [number, number];
  data.tools.map((tool) => (tool.kind === "mail" ? tool.sender : "")) satisfies string[];
  data.tools.map((tool) => (tool.kind === "search" ? tool.depth : 0)) satisfies number[]; // WRONG
  data.plan.then.say; // WRONG
  data.plan.then?.then?.say satisfies string | undefined;
  data.login.password; // WRONG
  old.pair satisfies [string, number?];
  old.ignored satisfies "never checked"; // WRONG
}
"""


@pytest.fixture(scope="module")
def agents(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("agents"))
    for name, (schema, values) in AGENTS.items():
        profile = {"default": True, "params": values}
        repo.write({f"schemas/{name}.schema.json": schema, f"profiles/{name}/p.yaml": profile})
    money = a_map(["amount"], amount={"type": "number"})
    return repo.write(
        {"schemas/_shared/money.json": money, "profiles/plain/_agent.yaml": "inputs: [question]"}
    )


def module_of(agent):
    return f"{agent.removeprefix('2-')}_data"


def write_types(agents, folder, language, suffix):
    """Gives each agent's module and type, with the data of a real run."""
    for agent, name in TYPE_NAMES.items():
        agents.ok("types", agent, "--lang", language, "--out", folder / f"{module_of(agent)}{suffix}")
        yield module_of(agent), name, agents.load(agent).resolve().data


def test_mypy_passes_right_code_and_real_data_and_refuses_mistakes(agents, tmp_path):
    for module, name, data in write_types(agents, tmp_path, "python", ".py"):
        (tmp_path / f"real_{module}.py").write_text(f"import {module}\ndata: {module}.{name} = {data!a}\n")
    (tmp_path / "use.py").write_text(PYTHON)
    mypy(tmp_path)


def test_tsc_passes_right_code_and_real_data_and_refuses_mistakes(agents, tmp_path):
    for module, name, data in write_types(agents, tmp_path, "typescript", ".ts"):
        code = f'export const data: import("./{module}").{name} = {json.dumps(data)};\n'
        code = code.replace(str(2**60), f"{2**60}n")
        (tmp_path / f"real_{module}.ts").write_text(code)
    (tmp_path / "use.ts").write_text(TYPESCRIPT)
    tsc(tmp_path)


def test_the_python_module_runs_and_keeps_each_key_as_it_is(agents, tmp_path):
    list(write_types(agents, tmp_path, "python", ".py"))
    modules = {agent: runpy.run_path(tmp_path / f"{module_of(agent)}.py") for agent in AGENTS}
    assert list(modules["plain"]["PlainOdd"].__annotations__) == ODD_KEYS
    assert modules["plain"]["PlainData"].__required_keys__ == PLAIN_VALUES.keys()
    assert modules["model"]["ModelStep"].__doc__ == "One step of a plan."
    for module in modules.values():
        for kind in (each for each in module.values() if isinstance(each, type)):
            assert get_type_hints(kind, module).keys() == getattr(kind, "__annotations__", {}).keys()
