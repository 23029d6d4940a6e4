from xml.etree import ElementTree

import pytest

from helpers.small_agent import agent, places

FILE = "profiles/a/one.test.yaml"
ONE = {
    "name": "The One",
    "id": "p-1",
    "default": True,
    "params": {"region": "EU", "budget": 1, "tags": ["x", "y"], "rules": {"GDPR": True, "note": None}},
    "computed": {"quarter": {"function": "quarter"}},
    "integrations": {"portal": {"integration": "Hub", "field": "Portal", "optional": True}},
    "experiments": {"e": {"all": {"share": 100, "params": {"tone": "tried"}}}},
}


def case(repo, text):
    return agent(repo, one=ONE, off={"active": False}).write({FILE: f"- {{{text}}}"})


def test_the_example_passes_with_no_key_and_no_sops(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert repo.copy_example().ok("test") == "Passed: 11 cases\n"
    assert repo.ok("test", "sales") == "Passed: 2 cases\n"


@pytest.mark.parametrize(
    "text",
    [
        "expect: {profile: one, reason: agent-default, secrets: []}",
        "given: {profile: p-1}, expect: {profile: the one, reason: explicit}",
        "expect: {profile: p-1, data: {budget: 1.0, rules: {note: null}}, absent: [office, rules.CCPA]}",
        "given: {profile: off}, expect: {error: ProfileUnavailable}",
        "given: {profile: lost, fallback: true}, expect: {profile: one}",
        "given: {data: {region: NO, extra: 1}}, expect: {data: {region: NO, extra: 1}}",
        "given: {data: {region: NA}, prefer: profile}, expect: {data: {region: EU}}",
        "given: {unit: 007}, expect: {data: {tone: tried}}",
        "given: {functions: {quarter: 3}}, expect: {data: {quarter: 3}}",
        "given: {functions: {quarter: three}}, expect: {error: ComputedError}",
        "given: {company: c, integrations: {hub: {Portal: p}}}, expect: {data: {portal: p}}",
        "given: {company: c, integrations: {}}, expect: {absent: portal}",
    ],
)
def test_what_passes(repo, text):
    assert case(repo, text).ok("test") == "Passed: 1 case\n"


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("expect: {profile: off}", 'profile: expected "off", got "one"'),
        ("expect: {profile: null}", 'profile: expected null, got "one"'),
        ("expect: {reason: none}", 'reason: expected "none", got "agent-default"'),
        ("expect: {data: {budget: true}}", "data.budget: expected true, got 1"),
        ("expect: {data: {rules: {GDPR: 1}}}", "data.rules.GDPR: expected 1, got true"),
        ("expect: {data: {rules: {}}}", "data.rules: expected {}, got {"),
        ("expect: {data: {tags: [x]}}", 'data.tags: expected ["x"], got ["x", "y"]'),
        ("expect: {data: {office: null}}", "data.office: expected null, got nothing"),
        ("expect: {data: {quarter: 3}}", "put a stand-in in `given.functions`"),
        ("expect: {absent: rules.note}", "rules.note: expected nothing, got null"),
        ("expect: {secrets: apiKey}", 'secrets: expected ["apiKey"], got []'),
        ("expect: {error: DataError}", 'error: expected "DataError", got nothing'),
        ("given: {profile: off}, expect: {error: DataError}", 'got "ProfileUnavailable"'),
        ("given: {profile: lost}, expect: {absent: office}", 'expected nothing, got "ProfileNotFound"'),
        (
            f"given: {{data: {{tone: {'x' * 300}b}}}}, expect: {{data: {{tone: {'x' * 300}a}}}}",
            'xa", got "…x',
        ),
    ],
)
def test_what_fails(repo, text, sentence):
    assert case(repo, text).diagnostics() == []
    result = repo.run("test")
    assert result.exit_code == 1
    assert sentence in result.stdout and result.stdout.endswith("Failed: 1 of 1 case\n")


@pytest.fixture
def failing(example):
    text = """
        - name: "the budget <&>\\x01"
          given: {profile: europe}
          expect:
            data:
              marketingBudget: 1200
        """
    return example.write({"profiles/marketing/europe.test.yaml": text})


def test_a_case_runs_in_every_environment_and_a_failure_shows_both_lines(failing):
    text = failing.run("test").stdout
    assert "data.marketingBudget: expected 1200, got 800000 (in prod)" in text
    assert "--> profiles/marketing/europe.test.yaml:5:24" in text
    assert "the value is set at profiles/marketing/europe.yaml:9" in text
    assert failing.ok("test", "--env", "dev") == "Passed: 8 cases\n"


def test_json_and_annotations(failing):
    printed = failing.json("test")
    [failed] = [case for case in printed["cases"] if not case["passed"]]
    assert (printed["passed"], printed["failed"], failed["env"], failed["line"]) == (7, 1, "prod", 1)
    assert failed["failures"] == [
        {"subject": "data.marketingBudget", "line": 5, "expected": 1200, "actual": 800000}
    ]
    annotation = "::error file=profiles/marketing/europe.test.yaml,line=5,col=24,title=test-failed::"
    assert failing.run("test", "--format", "github").stdout.startswith(annotation)


def test_junit(failing):
    assert failing.run("test", "--junit", "out/results.xml").exit_code == 1
    root = ElementTree.parse(failing.root / "out/results.xml").getroot()
    assert (root.get("tests"), root.get("failures"), len(root.findall("*/testcase"))) == ("16", "1", 16)
    [failed] = root.findall("*/testcase[failure]")
    assert failed.get("name") == "the budget <&>\\x01 [prod]"
    assert "expected 1200, got 800000" in failed[0].get("message")
    assert "europe.test.yaml:5" in failed[0].text


def test_broken_sources_replace_an_earlier_report_of_success(example):
    example.ok("test", "--junit", "results.xml")
    example.write({"profiles/marketing/base.yaml": "params: ["})
    assert example.run("test", "--junit", "results.xml").exit_code == 1
    assert ElementTree.parse(example.root / "results.xml").getroot().get("errors") == "1"


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("name: x\nexpect: {profile: one}", "invalid-value", 1),
        ("- expect: {profile: one}\n- just words", "invalid-value", 2),
        ("- expect: {profile: one}\n-", "missing-key", 2),
        ("- name: x\n  given: {}", "missing-key", 1),
        ("- name: x\n  expect:", "missing-key", 1),
        ("- name: x\n  expect: {}", "invalid-value", 2),
        ("- name: x\n  expect: {data: {}, absent: []}", "invalid-value", 2),
        ("- name: x\n  expects: {profile: one}", "unknown-key", 2),
        ("- expect:\n    region: EU", "unknown-key", 2),
        ("- expect:\n    error: NotFound", "invalid-value", 2),
        ("- expect:\n    error: DataError\n    profile: one", "invalid-value", 2),
        ("- expect: {profile: one}\n  given: {env: prod}", "unknown-environment", 2),
        ("- expect: {profile: one}\n  given: {now: soon}", "invalid-value", 2),
        ("- expect: {profile: one}\n  given: {integrations: {Hbu: {}}}", "unknown-integration", 2),
        ("- expect:\n    absent: [regoin]", "unknown-param", 2),
        ("- {name: x, expect: {profile: one}}\n- {name: x, expect: {profile: one}}", "duplicate-name", 2),
    ],
)
def test_validate_finds_a_malformed_case(repo, text, code, line):
    assert places(agent(repo, one=ONE).write({FILE: text})) == [(code, FILE, line)]
    assert repo.run("test").exit_code == 1


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("given: {data: {apiKey: hunter2}}, expect: {profile: one}", "plaintext-secret"),
        ("given: {context: {apiKey: hunter2}}, expect: {profile: one}", "plaintext-secret"),
        ("expect: {data: {apiKey: hunter2}}", "plaintext-secret"),
        ("given: {now: soon, integrations: {Hub: {Pass: hunter2}}}, expect: {reason: none}", "invalid-value"),
        ("expect: {secrets: [hunter2]}", "unknown-param"),
        ("expect: {data: {apiKye: hunter2}}", "unknown-param"),
        ("given: {integrations: {Hub: {Pass: hunter2}}}, expect: {profile: one}", "plaintext-secret"),
        ("given: {env: x, integrations: {Hub: {Pass: hunter2}}}, expect: {profile: one}", "plaintext-secret"),
    ],
)
def test_a_secret_in_a_case_is_refused_and_never_printed(repo, text, code):
    assert code in case(repo, text).codes()
    for command in (["validate"], ["test", "--junit", "results.xml"], ["test", "--format", "github"]):
        result = repo.run(*command)
        assert result.exit_code == 1 and "hunter2" not in result.output
    assert "hunter2" not in repo.read("results.xml")


@pytest.mark.parametrize(
    ("given", "codes"),
    [
        ({"company": "globex"}, ["isolation"]),
        ({"company": "2c1b7a40-5e3d-4f6a-9b21-7d8e0a4c5f13"}, ["isolation"]),
        ({"company": "acme", "user": "u-123"}, ["isolation"]),
        ({"company": "6f9619ff-8b86-d011-b42d-00c04fc964ff", "user": "u-1"}, []),
        ({}, []),
    ],
)
def test_a_companys_cases_act_only_as_that_company(example, given, codes):
    cases = [{"given": given, "expect": {"data": {"maxResultsPerPage": 1}}}]
    assert example.write({"profiles/reports/companies/acme/x.test.yaml": cases}).codes() == codes
    assert ("test-failed" in example.run("test").output) == (not codes)


def test_no_cases_is_no_failure_but_a_misplaced_file_is(repo):
    assert agent(repo).write({FILE: "# none yet\n"}).ok("test").startswith("No cases")
    result = repo.write({"profiles/x.test.yaml": "[]"}).run("test")
    assert result.exit_code == 1 and "misplaced-file" in result.output
