import ast
import os
import subprocess
import sys

import pytest

TEXT = {"type": "string"}
LANGUAGES = ["python", "typescript"]


def with_schema(repo, schema, agent="bot"):
    return repo.write({f"schemas/{agent}.schema.json": schema, f"profiles/{agent}/p.yaml": "default: true"})


@pytest.mark.parametrize("language", LANGUAGES)
def test_check_fails_on_a_missing_or_stale_file_and_writes_nothing(repo, language):
    with_schema(repo, {"properties": {"a": TEXT}})
    command = ["types", "bot", "--lang", language, "--out", "app/types"]
    missing = repo.run(*command, "--check")
    assert (missing.exit_code, "does not exist" in missing.stderr) == (1, True)
    assert repo.ok(*command) == "wrote app/types\n"
    assert repo.read("app/types") == repo.ok(*command[:4])
    assert repo.ok(*command, "--check") == "app/types is up to date\n"

    before = repo.read("app/types")
    stale = repo.write({"profiles/bot/p.yaml": "params: {a: b}"}).run(*command, "--check")
    assert (stale.exit_code, "is out of date" in stale.stderr) == (1, True)
    assert repo.read("app/types") == before


def test_a_checkout_with_windows_line_ends_is_up_to_date(repo):
    text = with_schema(repo, {}).ok("types", "bot", "--lang", "python")
    repo.write({"bot.py": text.replace("\n", "\r\n").encode("utf-8-sig")})
    assert "up to date" in repo.ok("types", "bot", "--lang", "python", "--out", "bot.py", "--check")


def test_check_needs_a_file(repo):
    result = with_schema(repo, {}).run("types", "bot", "--lang", "python", "--check")
    assert (result.exit_code, "--check needs --out" in result.stderr) == (2, True)


def test_sources_with_errors_leave_the_file_alone(repo):
    with_schema(repo, {}).write({"profiles/bot/p.yaml": "params: {a: b}", "bot.py": "old"})
    result = repo.run("types", "bot", "--lang", "python", "--out", "bot.py")
    assert (result.exit_code, "unknown-param" in result.stderr, repo.read("bot.py")) == (1, True, "old")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_bytes_do_not_depend_on_the_process_or_its_encoding(example, language):
    example.write({"profiles/support/_agent.yaml": "description: Größe ✓\ninputs: [question]"})
    command = [
        sys.executable,
        "-m",
        "profile_compiler",
        "-C",
        example.root,
        "types",
        "support",
        "--lang",
        language,
    ]
    settings = [{"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2", "PYTHONIOENCODING": "ascii"}]
    first, second = (subprocess.check_output(command, env=os.environ | each) for each in settings)
    assert first == second and "Größe ✓" in first.decode()


@pytest.mark.parametrize("language", LANGUAGES)
def test_nothing_of_a_secret_is_written(repo, language):
    secret = {"x-secret": True, "description": "HIDDEN", "enum": ["HIDDEN"]}
    holder = {"properties": {"url": TEXT, "HIDDEN": secret, "next": {"$ref": "#/$defs/holder"}}}
    holder_at = {"$ref": "#/$defs/holder"}
    properties = {
        "HIDDEN": secret,
        "HIDDEN2": {"x-secret": "shared", "properties": {"HIDDEN": TEXT}},
        "recursive": holder_at,
        "byName": {"additionalProperties": holder_at},
        "allOfThem": {"properties": {"url": TEXT}, "additionalProperties": secret},
        "inOneBranch": {"anyOf": [holder_at, {"properties": {"HIDDEN": TEXT}}, {"type": "null"}]},
        "onCondition": {"type": "object", "if": {"required": ["url"]}, "then": holder_at},
    }
    schema = {"properties": properties, "then": {"properties": {"HIDDEN3": secret}}, "if": {}}
    with_schema(repo, schema | {"$defs": {"holder": holder}})
    text = repo.write({"profiles/bot/_agent.yaml": "inputs: [HIDDEN]"}).ok("types", "bot", "--lang", language)
    assert "HIDDEN" not in text and all(name in text for name in list(properties)[2:])


@pytest.mark.parametrize("text", ['Say "hi"', '""" and """"" too', "C:\\new\\", "One.\n\nTwo, `*/` é.", '"'])
def test_a_docstring_is_the_description(repo, text):
    module = with_schema(repo, {"description": text}).ok("types", "bot", "--lang", "python")
    assert ast.get_docstring(ast.parse(module).body[-1]).strip() == text


def test_descriptions_follow_references_and_deprecation_shows(repo):
    optional = {"anyOf": [{"$ref": "#/$defs/tone"}, {"type": "null"}], "deprecated": True}
    with_schema(
        repo, {"properties": {"tone": optional}, "$defs": {"tone": TEXT | {"description": "A */ voice."}}}
    )
    assert '    """Deprecated. A */ voice."""\n' in repo.ok("types", "bot", "--lang", "python")
    assert "   * A *\\/ voice.\n   * @deprecated\n" in repo.ok("types", "bot", "--lang", "typescript")


def test_an_agent_without_a_default_says_that_a_run_may_have_nothing(repo):
    assert "no profile" not in with_schema(repo, {}).ok("types", "bot", "--lang", "python")
    assert "no profile" in repo.write({"profiles/bot/p.yaml": "{}"}).ok("types", "bot", "--lang", "python")


def test_what_only_a_layer_writes_is_typed_too(repo):
    overlay = {"share": 5, "params": {"extra": 1}, "append": {"ids": [2**53]}}
    with_schema(repo, {"properties": {"ids": {"items": {"type": "integer"}}}, "additionalProperties": True})
    text = repo.write({"profiles/bot/p.yaml": {"overlays": {"o": overlay}}}).ok(
        "types", "bot", "--lang", "typescript"
    )
    assert "  ids?: (number | bigint)[];\n  extra?: unknown;\n" in text


def test_names_never_meet(repo):
    inner = {"properties": {"a": TEXT}}
    schema = {"properties": dict.fromkeys(("data", "dict", "a-b", "a_b", "?"), inner)}
    module = ast.parse(with_schema(repo, schema, "typed").ok("types", "typed", "--lang", "python"))
    names = {each.name for each in module.body if isinstance(each, ast.ClassDef)}
    assert names == {"TypedData2", "TypedDict2", "TypedAB", "TypedAB2", "TypedValue"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_long_chain_of_references_and_many_choices_stay_small(repo, language):
    chain = {f"d{n}": {"properties": {"next": {"$ref": f"#/$defs/d{(n + 1) % 300}"}}} for n in range(300)}
    choices = [{"oneOf": [{"properties": {f"{side}{n}": TEXT}} for side in "ab"]} for n in range(30)]
    schema = {"properties": {"chain": {"$ref": "#/$defs/d0"}, "choices": {"allOf": choices}}, "$defs": chain}
    text = with_schema(repo, schema).ok("types", "bot", "--lang", language)
    assert "BotD299" in text and "b29" in text and len(text) < 200_000
