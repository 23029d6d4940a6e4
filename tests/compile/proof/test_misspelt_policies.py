import pytest

MISSPELT = {"privacy": {"properties": {"gpdr": {"const": True}}}}


def with_agents(repo, policy, **keys):
    for agent, key in keys.items():
        schema = {"properties": {"privacy": {"properties": {key: {}}, "default": {key: True}}}}
        repo.write({f"schemas/{agent}.schema.yaml": schema, f"profiles/{agent}/base.yaml": {}})
    return repo.write({"profile-compiler.yaml": {"policies": {"eu": policy}}})


def test_a_key_that_looks_like_a_declared_one_is_a_warning(repo):
    (found,) = with_agents(repo, {"rules": MISSPELT}, bot="gdpr").diagnostics()
    assert (found["code"], found["file"]) == ("unknown-param", "profile-compiler.yaml")
    assert "`gdpr`" in found["hint"]


@pytest.mark.parametrize(("bound", "codes"), [({}, []), ({"agents": ["bot"]}, ["unknown-param"])])
def test_unless_an_agent_that_it_binds_declares_it(repo, bound, codes):
    assert with_agents(repo, {"rules": MISSPELT} | bound, bot="gdpr", other="gpdr").codes() == codes
