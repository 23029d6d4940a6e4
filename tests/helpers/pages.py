"""Visiting the web interface without a browser, and starting one."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from html.parser import HTMLParser
from unittest.mock import patch

import pytest
from flask import Flask
from jinja2 import MemcachedBytecodeCache
from werkzeug.datastructures import MultiDict

from profile_compiler.ui.app import create_app
from profile_compiler.ui.workspace import Workspace

ORIGIN = "http://127.0.0.1:8000"
TOKEN = "the-token"
_VOID = {"meta", "link", "input", "img", "br", "wbr"}


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.content = tag, dict(attributes), []

    def all(self, tag=None, css_class=None, **attributes):
        found = []
        for child in self.content:
            if isinstance(child, Element):
                has_class = css_class is None or css_class in (child.attributes.get("class") or "").split()
                if tag in (None, child.tag) and has_class and attributes.items() <= child.attributes.items():
                    found.append(child)
                found += child.all(tag, css_class, **attributes)
        return found

    @property
    def raw_text(self):
        return "".join(part if isinstance(part, str) else part.raw_text for part in self.content)

    @property
    def text(self):
        parts = (part if isinstance(part, str) else part.spaced_text for part in self.content)
        return " ".join("".join(parts).split())

    @property
    def spaced_text(self):
        return self.text if self.tag in ("a", "code") else f" {self.text} "


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("", ())]

    def handle_starttag(self, tag, attributes):
        element = Element(tag, attributes)
        self.open[-1].content.append(element)
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        if any(element.tag == tag for element in self.open):
            while self.open.pop().tag != tag:
                pass

    def handle_data(self, data):
        self.open[-1].content.append(data)


def parse(html):
    parser = _Parser()
    parser.feed(html)
    return parser.open[0]


def _sent(form):
    """What a browser sends for a form that nobody touched."""
    for each in form.all():
        name, attributes = each.attributes.get("name"), each.attributes
        if each.tag == "textarea":
            yield name, re.sub(r"\r?\n", "\r\n", each.raw_text.removeprefix("\n"))
        elif each.tag == "select":
            options = each.all("option")
            yield (
                name,
                next((o for o in options if "selected" in o.attributes), options[0]).attributes["value"],
            )
        elif each.tag == "input" and attributes["type"] not in ("checkbox", "radio"):
            value = attributes.get("value") or ""
            yield name, value if attributes["type"] == "hidden" else re.sub("[\r\n]", "", value)
        elif each.tag == "input" and "checked" in attributes:
            yield name, attributes.get("value", "on")


class Page:
    def __init__(self, visitor, response):
        self._visitor, self.status, self.html = visitor, response.status_code, response.text
        self.root = parse(self.html)
        self.main = (self.root.all("main") or [self.root])[0]
        self.text = self.main.text

    def row(self, title):
        """The text of the table row that a heading starts."""
        return next(row.text for row in self.main.all("tr") if row.text.startswith(title))

    def notes(self, name):
        return self.main.all(id=f"{name}-notes")[0].text

    def form(self, changes=()):
        """Its address and data. A change is a control's name with its text or texts, or None to untick it."""
        form = self.main.all("form", method="post")[0]
        names = {each.attributes.get("name") for each in form.all()}
        data = MultiDict(_sent(form))
        for name, value in dict(changes).items():
            assert name in names, f"the form has no {name}"
            data.setlist(name, [value] if isinstance(value, str) else value or [])
        return form.attributes["action"], data

    def submit(self, changes=(), *, save=False):
        if save:
            assert self.main.all("button", name="save"), self.text
            return self.press("Save", changes)
        return self._visitor.post(*self.form(changes))

    def typed(self, name):
        """What a control holds."""
        return MultiDict(_sent(self.main))[name].replace("\r\n", "\n")

    def press(self, title, changes=()):
        """A button that sends the form elsewhere, or with a name of its own."""
        button = next(each for each in self.main.all("button") if each.text == title).attributes
        address, data = self.form(changes)
        data[button["name"]] = button["value"]
        return self._visitor.post(button.get("formaction", address).partition("#")[0], data)

    def save(self, changes):
        saved = self.submit(changes).submit(save=True)
        assert "Saved." in saved.text, saved.text
        return saved


class _CompiledTemplates(dict):
    set = dict.__setitem__


# Each test makes an application, and compiling its templates again would be most of the time.
_JINJA_OPTIONS = {"bytecode_cache": MemcachedBytecodeCache(_CompiledTemplates())}


class WebClient:
    def __init__(self, repo, logs=()):
        self.workspace = Workspace(repo.root)
        with patch.object(Flask, "jinja_options", _JINJA_OPTIONS):
            app = create_app(self.workspace, TOKEN, 8000, logs)
        app.testing = True
        self.client = app.test_client()

    def get(self, page="", /, **arguments):
        response = self.client.get(f"/{TOKEN}/{page}", query_string=arguments or None, base_url=ORIGIN)
        return Page(self, response)

    def post(self, address, data):
        response = self.client.post(
            f"/{TOKEN}/{address}", data=data, base_url=ORIGIN, headers={"Origin": ORIGIN}
        )
        return self.get(response.location) if response.status_code == 303 else Page(self, response)

    def crawl(self):
        """Every page that links lead to."""
        addresses, pages = ["./"], {}
        for address in addresses:
            page = pages[address] = self.get(address.removeprefix("./"))
            links = (link.attributes["href"] for link in page.root.all("a"))
            addresses += [each for each in dict.fromkeys(links) if each not in addresses and each[0] != "#"]
        return pages


def small_repository(repo, properties, profiles, **schema):
    """One agent, `bot`, with the profiles given by slug."""
    files = {f"profiles/bot/{slug}.yaml": content for slug, content in profiles.items()}
    return repo.write(
        {"schemas/bot.schema.json": {"type": "object", "properties": properties, **schema}, **files}
    )


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextmanager
def serving(repo, *options):
    """The real command, in its own process. Gives the address that it prints."""
    command = [sys.executable, "-m", "profile_compiler", "-C", repo.root, "ui", "--port", "0", *options]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def launch_chromium(playwright):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.fail("these tests need Chromium on PATH; on Debian, run `sudo apt-get install chromium`")
    flags = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"
    flags += " --no-first-run"
    # Playwright passes --no-sandbox unless told otherwise, and only root needs it.
    return playwright.chromium.launch(
        executable_path=program, args=flags.split(), chromium_sandbox=os.geteuid() != 0
    )
