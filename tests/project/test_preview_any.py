import pytest


@pytest.mark.parametrize("slug", ["base", "middle", "heir"])
def test_a_profile_with_heirs_renders_from_a_format_2_bundle(repo, slug):
    repo.write(
        {
            "profile-compiler.yaml": "loaders: {format: 2}",
            "schemas/bot.schema.yaml": "properties: {prompt: {type: string, x-template: braces}}",
            "profiles/bot/base.yaml": "params: {prompt: base}",
            "profiles/bot/middle.yaml": "{extends: base, params: {prompt: middle}}",
            "profiles/bot/heir.yaml": "{extends: middle, params: {prompt: heir}}",
        }
    )
    assert repo.ok("render", "bot", slug) == f"{slug}\n"
