from html.parser import HTMLParser

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from helpers.two_customers import ACME, BASE, append, edit, with_two_customers
from profile_compiler.diff.markdown import as_markdown
from profile_compiler.diff.model import AgentDiff, BaseError, Blocker, Change, Diff, Line, Value
from profile_compiler.diff.text import as_text

GITHUB_LIMIT = 65_536


class Page(HTMLParser):
    """What a reader sees: the tags, and the text outside code."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.prose, self.code, self._depth = [], "", [], 0
        self.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self._depth += tag == "code"

    def handle_endtag(self, tag):
        self._depth -= tag == "code"

    def handle_data(self, data):
        if self._depth:
            self.code.append(data)
        else:
            self.prose += data


def diff_full_of(text):
    value, line, names = Value.of(text), Line(text, 1), (text, text)
    shared = {"profiles": names, "cause": line, "environments": (text,), "details": (f"+ {text}",)}
    changes = [
        Change(
            "value",
            "changed",
            text,
            "",
            value,
            value,
            blocked=(Blocker(text, "x", value),),
            feeds=names,
            **shared,
        ),
        Change("overlay", "changed", text, text, None, Value.of(text, "profile"), **shared),
        Change("record", "changed", text, text, value, value, **shared),
        Change("default", "changed", text, "", None, Value.of(text, "profile"), others=names, **shared),
        Change("prompt", "changed", text, "alike", **shared),
        Change("recipient", "added", text, others=names, **shared),
    ]
    return Diff((), (AgentDiff(text, "changed", tuple(changes), 2, (BaseError("code", text, 1),)),) * 7)


PIECES = [
    "|",
    "\\",
    "`",
    "```",
    "\n",
    "\r",
    " ",
    "@u-123",
    "<b>",
    "</code>",
    "</details>",
    "*",
    "_",
    "&amp;",
    "[a](b)",
    "#1",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join))
@example("a\\|b")
@example("\n```\n@u-123")
def test_users_text_changes_nothing_but_code(text):
    harmless = "two\nlines" if "\n" in text else "word"
    page, plain = Page(as_markdown(diff_full_of(text))), Page(as_markdown(diff_full_of(harmless)))
    assert (page.tags, page.prose) == (plain.tags, plain.prose)


def test_users_text_cannot_drive_a_terminal():
    assert "\x1b[2J" not in as_text(diff_full_of("\x1b[2J"))


def test_a_real_diff(repo):
    edit(with_two_customers(repo), BASE, "100", "200")
    append(repo, ACME, "  tone: a|b @u-123 <img>\n")
    markdown = repo.ok("diff", "HEAD", "--format", "markdown")
    assert (
        "| `budget`: `100` → `200` | reaches 2 profiles: `europe`, `companies/acme/default`<br>" in markdown
    )
    page = Page(markdown)
    assert '"a|b @u-123 <img>"' in page.code and page.tags.count("td") == 6


@pytest.mark.parametrize(("agents", "each"), [(1, 5000), (100, 50), (3000, 1), (3, 20)])
def test_it_fits_a_comment_and_counts_what_is_left_out(agents, each):
    def change(number):
        details = tuple(f"+ {'語' * 300}" for _ in range(60 if number % 10 == 0 else 0))
        return Change(
            "value", "changed", f"p{number}", "", Value.of(1), Value.of(2), profiles=("a",), details=details
        )

    risky = Change("lock", "loosened", "theLock", "x-locked", is_risky=True)
    many = [AgentDiff(f"a{n}", "changed", tuple(map(change, range(each))), 1) for n in range(agents)]
    many[-1] = AgentDiff("last", "changed", (*many[-1].changes, risky), 1)
    markdown = as_markdown(Diff((), tuple(many)))
    assert len(markdown) < GITHUB_LIMIT - 200
    assert "`theLock` is unlocked" in markdown
    assert markdown.count("<details") == markdown.count("</details>")
    left_out = [int(part.split()[0].replace(",", "")) for part in markdown.split("No room for ")[1:]]
    assert markdown.count("\n| ") - markdown.count("\n| Change") + sum(left_out) == agents * each + 1
