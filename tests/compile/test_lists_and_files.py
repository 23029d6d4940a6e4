"""`append`, `remove`, `unset` and `files`, and switching a choice's branch."""

import json
from collections import Counter
from random import Random

import pytest

from helpers.in_memory import errors_of, project_of
from helpers.pages import WebClient
from helpers.records import sibling_repo
from profile_compiler.compile import secret_signs
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.compile.needs import needs_of
from profile_compiler.project.preview import preview
from profile_compiler.project.project import Project
from profile_compiler.sources import value_files
from profile_compiler.sources.tree import EditedTree

SCHEMA = {
    "properties": {
        "prompt": {"type": "string"},
        "answer": {"type": "object"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "tools": {"type": "array", "x-key": "name"},
        "hosts": {"additionalProperties": {"type": "array", "x-key": "name"}},
    }
}
BASE = {"params": {"tags": ["a"], "tools": [{"name": "x", "limit": 1}]}}
ON = {"when": "context.on"}


def files_with(profiles, schema=SCHEMA, **others):
    return (
        {"schemas/a.schema.json": schema} | {f"profiles/a/{s}.yaml": f for s, f in profiles.items()} | others
    )


@pytest.mark.parametrize(
    ("overlay", "child", "wanted"),
    [
        ({}, {"append": {"tags": ["c"]}, "files": {"answer": "x.json"}, "unset": "tools"}, 1),
        ({"params": {"tags": ["b"]}}, {"append": {"tags": ["c"]}, "remove": {"tags": ["b"]}}, 1),
        ({"files": {"prompt": "x.md"}}, {}, 1),
        ({"append": {"tags": ["b"]}}, {"params": {"tags": ["c"]}}, 1),
        ({"append": {"tags": ["b"]}}, {"append": {"tags": ["c"]}, "overlays": {"o": None}}, 1),
        ({"append": {"tags": ["b"]}}, {}, 2),
        ({"unset": "tags"}, {}, 2),
        ({"files": {"answer": "x.json"}}, {}, 2),
    ],
)
def test_a_bundle_is_format_2_only_if_a_layer_needs_it(overlay, child, wanted):
    profiles = {
        "base": BASE | {"abstract": True, "overlays": {"o": overlay}},
        "p": {"extends": "base"} | child,
    }
    agent = project_of(
        files_with(profiles) | {"profiles/a/x.md": "x", "profiles/a/x.json": "{}"}
    ).valid_agent("a")
    assert json.loads(bundle_bytes(agent, None))["format"] == wanted
    lines = [need.place.path[:3] for need in needs_of(agent.concrete(None), agent.schema)]
    assert lines == [("overlays", "o", key) for key in overlay if wanted == 2]


def test_a_run_cannot_change_what_the_next_one_gets(repo):
    repo.write(files_with({"p": BASE | {"overlays": {"o": {"append": {"tools": [{"name": "y", "l": []}]}}}}}))
    profiles = repo.load("a")
    profiles.resolve("p").data["tools"][1]["l"].append(1)
    assert profiles.resolve("p").data["tools"][1] == {"name": "y", "l": []}


def test_a_dotted_path_finds_a_key_that_holds_dots(repo):
    edit = {"append": {"hosts.api.example.com": [{"name": "x", "b": 2}]}}
    base = {"params": {"hosts": {"api.example.com": [{"name": "x", "a": 1}]}}}
    profiles = {"base": base, "p": {"extends": "base"} | edit, "q": base | {"overlays": {"o": edit}}}
    loaded = repo.write(files_with(profiles)).load("a")
    for slug in "pq":
        assert loaded.resolve(slug).data["hosts"] == {"api.example.com": [{"name": "x", "a": 1, "b": 2}]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_is_the_same_however_it_was_saved(encoding, line_end):
    saved = {"prompts/x.md": f"Zoë{line_end}two{line_end}", "prompts/x.json": f'{{"z": 1,{line_end}"a": 2}}'}
    files = files_with({"p": {"files": {"prompt": "../../prompts/x.md", "answer": "/prompts/x.json"}}})
    agent = project_of(files | {path: text.encode(encoding) for path, text in saved.items()}).valid_agent("a")
    params = agent.profiles[None]["p"].params
    assert (params["prompt"], list(params["answer"])) == ("Zoë\ntwo\n", ["z", "a"])


@pytest.mark.parametrize("text", ["short", "long " * 50])
def test_a_json_file_keeps_its_order_where_other_maps_are_sorted(repo, text):
    written = {"z": text, "a": [{"y": 1, "b": 2}]}
    reads = {"files": {"answer": "x.json"}}
    profiles = {
        "plain": {"params": {"answer": {"n": 1, "c": 2}, "hosts": {"z": [], "a": []}}},
        "filed": {"extends": "plain"} | reads,
        "heir": {"extends": "filed"},
        "editor": {"extends": "filed", "params": {"answer": {"m": 1}}},
        "both": {"extends": ["plain", "editor"]},
        "overlaid": {"extends": "plain", "overlays": {"o": reads}},
    }
    loaded = repo.write(files_with(profiles) | {"profiles/a/x.json": json.dumps(written)}).load("a")
    served = {slug: json.dumps(loaded.resolve(slug).data["answer"]) for slug in profiles}
    assert served["plain"] == '{"c": 2, "n": 1}'
    assert served["filed"] == served["heir"] == served["overlaid"] == json.dumps(written)
    assert served["editor"] == served["both"] == json.dumps(written | {"m": 1})
    assert all(list(loaded.resolve(slug).data["hosts"]) == ["a", "z"] for slug in profiles)

    repo.write({"profiles/a/x.json": json.dumps(written, sort_keys=True)})
    now = repo.load("a")
    same = [s for s in profiles if now.resolve(s).profile.version == loaded.resolve(s).profile.version]
    assert same == ["plain"]


def test_a_file_is_read_and_stored_once_however_many_name_it():
    reads = Counter()

    class Counting(EditedTree):
        def read(self, path):
            reads[path] += 1
            return super().read(path)

    named = {"files": {"prompt": "/prompts/x.md"}}
    profiles = {f"p{n}": named | {"overlays": {"o": named | {"unset": "prompt"}}} for n in range(30)}
    files = files_with(profiles | {"heir": {"extends": "p0"}}) | {"prompts/x.md": "MARK" + " text" * 100}
    agent = Project(Counting(project_of(files).tree, {})).valid_agent("a")
    assert (reads["prompts/x.md"], bundle_bytes(agent, None).count(b"MARK")) == (1, 1)


def test_a_prompt_that_ten_thousand_profiles_inherit_is_read_checked_and_stored_once(monkeypatch):
    prompt, calls = "MARK" + " text" * 20_000, Counter()
    read, check = value_files.decode, secret_signs.sign_in
    monkeypatch.setattr(value_files, "decode", lambda *given: calls.update(["read"]) or read(*given))
    monkeypatch.setattr(secret_signs, "sign_in", lambda text: calls.update([text[:4]]) or check(text))
    heirs = {f"companies/c{n}/p": "extends: base" for n in range(10_000)}
    files = files_with(heirs | {"base": {"abstract": True, "files": {"prompt": "/prompts/x.md"}}})
    files |= {"prompts/x.md": prompt, "profile-compiler.yaml": {"loaders": {"format": 2}}}
    bundle = bundle_bytes(project_of(files).valid_agent("a"), None)
    assert (calls["read"], calls["MARK"], bundle.count(b"MARK")) == (1, 1, 1)
    assert len(bundle) < len(prompt) + 160 * len(heirs)


def test_a_file_past_the_limit_is_refused_at_its_line():
    files = files_with({"p": "files:\n  prompt: x.md"}) | {"profiles/a/x.md": "x" * 1_000_001}
    assert [(e.code, e.file, e.line) for e in errors_of(project_of(files))] == [
        ("limit-exceeded", "profiles/a/p.yaml", 2)
    ]


def in_any_section(chance, section):
    variant = {"experiments": {"e": {"v": {"share": 100} | section}}}
    return chance.choice([section, {"environments": {"dev": section}}, {"overlays": {"o": section}}, variant])


@pytest.mark.parametrize("seed", range(12))
def test_no_company_gets_what_another_appends_or_files(seed):
    chance, companies = Random(seed), ["acme", "globex"]
    base = BASE | {"default": True} | {"overlays": {"all": {"append": {"tags": ["b"]}}}}
    files = files_with({"base": base}) | {"profile-compiler.yaml": {"environments": ["dev"]}}
    folder = chance.choice(["profiles/a", "profiles/_shared", "prompts", "prompts/team"])
    for name in companies:
        own = {"append": {"tags": [f"MARK-{name}"], "tools": [{"name": "x", "limit": f"MARK-{name}"}]}}
        own["files"] = {"prompt": f"/{folder}/companies/{name}/x.md"}
        files[f"{folder}/companies/{name}/x.md"] = f"MARK-{name} " * chance.choice([1, 100])
        files[f"profiles/a/companies/{name}/p.yaml"] = {"extends": "base", "default": True} | in_any_section(
            chance, own
        )
    project = project_of(files)
    for caller in [*companies, None]:
        data = json.dumps(preview(project, "a", "dev", None, company=caller).data)
        assert [name for name in companies if f"MARK-{name}" in data] == [caller] * bool(caller)
    assert b"globex" not in bundle_bytes(Project(project.tree, company="acme").valid_agent("a"), "dev")
    way = chance.choice(["companies/globex", "companies/acme/../globex", "./Companies//globex"])
    thief = chance.choice(["a/companies/acme/q", "a/q", "_shared/q", "_shared/companies/acme/q"])
    files[f"profiles/{thief}.yaml"] = in_any_section(chance, {"files": {"prompt": f"/{folder}/{way}/x.md"}})
    assert [(e.code, e.file) for e in errors_of(project_of(files))] == [
        ("isolation", f"profiles/{thief}.yaml")
    ]


LOCAL = {
    "properties": {"kind": {"const": "local"}, "path": {}, "options": {"properties": {"gpu": {}, "n": {}}}}
}
API = {"properties": {"kind": {"enum": ["api"]}, "url": {}, "options": {"properties": {"n": {}}}}}
TO_API = {"kind": "api", "url": "x"}


def closed(*keys):
    return {"properties": dict.fromkeys(keys, {}), "additionalProperties": False}


@pytest.mark.parametrize("where", ["child", "overlay"])
@pytest.mark.parametrize(
    ("schema", "old", "patch", "wanted"),
    [
        ({"anyOf": [LOCAL, API]}, {"kind": "local", "path": "/m"}, TO_API, TO_API),
        ({"anyOf": [LOCAL, API]}, {"path": "/m", "other": 1}, TO_API, TO_API | {"other": 1}),
        (
            {"anyOf": [{"oneOf": [LOCAL, API]}, {"type": "null"}]},
            {"kind": "local", "path": 1},
            TO_API,
            TO_API,
        ),
        (
            {"anyOf": [LOCAL, API]},
            {"kind": "local", "options": {"gpu": 1, "n": 2}},
            TO_API,
            TO_API | {"options": {"n": 2}},
        ),
        (
            {"anyOf": [LOCAL, API], "properties": {"path": {}}},
            {"kind": "local", "path": 1},
            TO_API,
            TO_API | {"path": 1},
        ),
        ({"anyOf": [LOCAL, API]}, {"kind": "api", "path": 1}, TO_API, TO_API | {"path": 1}),
        (
            {"anyOf": [closed("path", "n"), closed("url", "n")]},
            {"path": 1, "n": 1},
            {"url": 2},
            {"url": 2, "n": 1},
        ),
        ({"oneOf": [{"required": ["path"]}, {"required": ["url"]}]}, {"path": 1}, {"url": 2}, {"url": 2}),
        (
            {"anyOf": [{"required": ["path"]}, {"required": ["url"]}]},
            {"path": 1},
            {"url": 2},
            {"path": 1, "url": 2},
        ),
    ],
)
def test_a_switch_of_branch_drops_what_only_the_old_one_declares(schema, old, patch, wanted, where):
    section = {"params": {"box": {"llm": patch}}}
    box = {"properties": {"llm": {"$ref": "#/$defs/llm"}}, "default": {"llm": old}}
    whole = {"properties": {"box": box}, "$defs": {"llm": schema}}
    project = project_of(
        files_with({"p": section if where == "child" else {"overlays": {"o": section}}}, whole)
    )
    assert preview(project, "a", None, "p").data["box"]["llm"] == wanted


@pytest.fixture
def layered(repo):
    overlay = ON | {"append": {"tags": ["b"]}, "unset": "tools", "files": {"answer": "/prompts/x.json"}}
    base = BASE | {"files": {"prompt": "/prompts/x.md"}, "overlays": {"o": overlay}}
    child = "extends: base\nappend:\n  tags: [c]\n  tools:\n    - {name: x, limit: 2}\nremove: {tags: [a]}\n"
    repo.write(
        files_with({"base": base, "p": child}) | {"prompts/x.md": "First words.", "prompts/x.json": {"a": 1}}
    )
    repo.commit("Start")
    return repo


def test_explain_gives_each_items_origin(layered):
    report = layered.json("explain", "a", "p")
    values = {value["path"]: value for value in report["values"]}
    [tag], [tool] = values["tags"]["items"], values["tools"]["items"]
    assert (values["tags"]["value"], tag["profile"], tag["line"]) == (["c"], "p", 3)
    assert [removal["value"] for removal in values["tags"]["removed"]] == [["a"]]
    assert (tool["profile"], [(part["profile"], part["line"]) for part in tool["merged"]]) == (
        "base",
        [("p", 5)],
    )
    assert values["prompt"]["value_file"] == "prompts/x.md"
    changes = [(change["action"], change["path"]) for change in report["conditional"]]
    assert changes == [("unset", "tools"), ("set", "answer"), ("append", "tags")]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("prompts/x.md", "First", "Other"),
        ("prompts/x.json", "1", "789"),
        ("profiles/a/base.yaml", '"b"', '"other"'),
        ("profiles/a/p.yaml", "[a]", "[a, b]"),
    ],
)
def test_diff_and_log_see_every_edit(layered, path, old, new):
    layered.write({path: layered.read(path).replace(old, new)})
    changes = layered.json("diff", "HEAD")["agents"][0]["changes"]
    assert any("p" in change["profiles"] for change in changes)
    layered.commit("Edit")
    assert "Edit" in layered.ok("log", "a", "p")


def test_the_web_interface_shows_them_and_sees_a_changed_file(layered):
    client = WebClient(layered)
    assert any("First words." in page.html for page in client.crawl().values())
    assert any("Tags: also " in page.html for page in client.crawl().values())
    layered.write({"prompts/x.md": "Later and longer words."})
    assert any("Later and longer words." in page.html for page in client.crawl().values())


def test_export_writes_values_whole_and_says_so(layered, tmp_path):
    output = layered.run("export", "a").output
    assert all(text in output for text in ("First words.", "`append` and `remove`", "prompts/x.md"))


def test_a_pack_brings_the_files_that_it_names(repo):
    shared = {"s.yaml": "files: {prompt: text/x.md, answer: /profiles/_shared/x.json}", "x.json": '{"a": 1}'}
    shared |= {"text/x.md": "Packed.", "unnamed.md": "Left."}
    upstream = sibling_repo(repo, "upstream")
    upstream.write({f"profiles/_shared/{name}": text for name, text in shared.items()}).commit()
    repo.write(files_with({"p": ""})).ok("pack", "add", "k", upstream.root.as_uri())
    repo.write({"profiles/a/p.yaml": "extends: _packs/k/s"})
    assert repo.load("a").resolve("p").data == {"prompt": "Packed.", "answer": {"a": 1}}
    assert not (repo.root / "profiles/_packs/k/unnamed.md").exists()


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"a\0b\0", b"\xff\xd8\xff\xe0"])
def test_a_binary_file_is_refused_at_its_line(content):
    files = files_with({"p": "files:\n  prompt: x.png"}) | {"profiles/a/x.png": content}
    assert [(e.code, e.file, e.line) for e in errors_of(project_of(files))] == [
        ("encoding", "profiles/a/p.yaml", 2)
    ]


def test_a_credential_in_an_item_or_a_file_is_warned_of_and_never_shown(layered):
    edits = {"append": {"tools": [{"name": "x", "Authorization": "Bearer CANARY1234"}]}}
    edits["files"] = {"answer": "/prompts/key.json"}
    layered.write({"prompts/key.json": {"url": "postgres://app:CANARY5678@db"}})
    layered.write({"profiles/a/p.yaml": {"extends": "base", "overlays": {"own": edits}} | edits})
    assert [found["code"] for found in layered.diagnostics()] == ["looks-secret"] * 4
    commands = [["validate"], ["explain", "a", "p"], ["resolve", "a", "p"], ["diff", "HEAD"]]
    shown = [layered.ok(*command, "--format", form) for command in commands for form in ("text", "json")]
    shown += [page.html for page in WebClient(layered).crawl().values()]
    assert [text for text in shown if "CANARY" in text] == []


def test_a_shared_file_edits_only_the_lists_that_an_agent_declares(repo):
    child = {"extends": "_shared/base", "remove": {"tools": ["x"]}, "append": {"tags": ["b"], "other": [1]}}
    repo.write(files_with({"p": {"extends": "_shared/child"}}))
    repo.write({"profiles/_shared/base.yaml": BASE, "profiles/_shared/child.yaml": child})
    repo.write(
        {
            "schemas/b.schema.json": {"properties": {"other": {}}},
            "profiles/b/p.yaml": "extends: _shared/child",
        }
    )
    assert repo.load("a").resolve("p").data == {"tags": ["a", "b"], "tools": []}
    assert repo.load("b").resolve("p").data == {"other": [1]}
