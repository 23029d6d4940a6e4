import pytest

TOKEN, OTHER = (f"sk-CANARY{digit * 20}" for digit in "12")
SETTINGS, BASE = "profile-compiler.yaml", "profiles/bot/base.yaml"
WARM = {"params": {"tone": "warm"}}


def overlay(condition):
    return {BASE: {"default": True, "overlays": {"partner": condition | WARM}}}


PLACES = {
    "when": lambda token: overlay({"when": f"user == '{token}'"}),
    "context": lambda token: overlay({"for": {"not": {"context": {"key": ["a", token]}}}}),
    "by its key": lambda token: overlay({"for": {"context": {"apiKey": token.removeprefix("sk-")}}}),
    "user": lambda token: overlay({"for": {"user": token}}),
    "experiment": lambda token: {
        BASE: {"experiments": {"e": {"for": {"user": token}, "variants": {"v": {"share": 50} | WARM}}}}
    },
    "segment": lambda token: (
        overlay({"for": {"segment": "s"}}) | {SETTINGS: {"segments": {"s": {"user": token}}}}
    ),
    "policy": lambda token: {SETTINGS: {"policies": {"p": {"for": {"user": token}, "rules": {"tone": {}}}}}},
    "label": lambda token: {SETTINGS: {"companies": {"acme": {"labels": {"key": token}}}}},
}


def write(repo, files):
    return repo.write(
        {"schemas/bot.schema.yaml": {"properties": {"tone": {"default": "dry"}}}, BASE: {}} | files
    )


@pytest.mark.parametrize("place", PLACES)
def test_a_token_is_a_warning_and_no_command_repeats_it(repo, place):
    write(repo, {}).commit()
    write(repo, PLACES[place](TOKEN)).commit()
    write(repo, PLACES[place](OTHER)).commit()
    assert repo.codes() == ["looks-secret"]
    commands = [["validate"], ["diff", "HEAD~"], ["diff", "HEAD~2"], ["log", "bot", "base"], ["find", "tone"]]
    commands += [["resolve", "bot", "base"], ["explain", "bot", "base"], ["compare", "bot", "base"]]
    for command in commands:
        assert "CANARY" not in repo.ok(*command) + repo.ok(*command, "--format", "json"), command
    assert "hidden" in repo.ok("diff", "HEAD~")


@pytest.mark.parametrize("place", ["when", "user", "segment"])
def test_what_is_hidden_is_still_served(repo, place):
    profiles = write(repo, PLACES[place](TOKEN)).load("bot")
    assert [profiles.resolve(user=user).data["tone"] for user in (TOKEN, "<hidden>")] == ["warm", "dry"]


@pytest.mark.parametrize("place", ["by its key", "user"])
def test_the_caller_whom_a_fault_hits_is_named_without_it(repo, place):
    policy = {SETTINGS: {"policies": {"p": {"rules": {"tone": {"const": "dry"}}}}}}
    output = write(repo, PLACES[place](TOKEN) | policy).run("validate").output
    assert ("it hits a run" in output, "CANARY" in output) == (True, False)


def test_a_name_is_quiet(repo):
    assert write(repo, overlay({"for": {"context": {"key": "partner"}}})).codes() == []
