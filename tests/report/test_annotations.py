import re

from helpers.repository import Repo
from profile_compiler.diagnostics import Diagnostic, Place
from profile_compiler.report.github_report import as_annotations


def commands(log):
    """The lines that GitHub's runner would obey."""
    return [line for line in log.splitlines() if line.lstrip().startswith("::") or "##[" in line]


def test_properties_and_messages_are_escaped():
    found = Diagnostic(Place("").warning("invalid-value.any"), "100% wrong", "a,b:c%.yaml", 3, 4, "mend it")
    assert commands(as_annotations([found], "config/")) == [
        "::warning file=config/a%2Cb%3Ac%25.yaml,line=3,col=4,title=invalid-value"
        "::100%25 wrong%0Ahint: mend it"
    ]
    assert as_annotations([], "") == ""


def test_users_text_cannot_become_a_command():
    text = "::add-mask::a\n::stop-commands::b\r::error::c\u2028::error::d ##[error]e"
    log = as_annotations(
        [Diagnostic(Place("").error("c.any"), text, text, 1, 1, text, (), (text, text), text)], ""
    )
    [annotation] = commands(log)
    assert re.match(r"::error file=[^:,]+,line=1,col=1,title=c::", annotation)
    assert "##[" not in log


def test_the_log_lists_all_with_paths_from_the_top_of_the_checkout(tmp_path):
    Repo(tmp_path / "top").commit()
    repo = Repo(tmp_path / "top" / "config").copy_example()
    repo.write({f"profiles/reports/p{n}.yaml": "extends: lost" for n in range(12)})
    result = repo.run("validate", "--format", "github")
    assert (result.exit_code, result.stdout.count("error[unknown-parent]")) == (1, 12)
    assert commands(result.stdout)[0].startswith("::error file=config/profiles/reports/p0.yaml,line=1,")
