import signal
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from functools import partial
from queue import Queue
from urllib.parse import urlsplit

import pytest

from helpers.pages import ORIGIN, TOKEN, WebClient, files_of, serving, small_repository
from profile_compiler.cli import ui_command
from profile_compiler.ui.server import Server
from profile_compiler.ui.workspace import Workspace


@pytest.fixture
def bot(repo):
    return small_repository(repo, {"tone": {"type": "string"}}, {"base": "params: {tone: warm}\n"})


@pytest.mark.parametrize(
    "path", ["/", "/profiles", "/wrong/", f"/{TOKEN}x/", "/static/shell.css", "/%C3%A9/"]
)
def test_nothing_is_served_without_the_token(bot, path):
    response = WebClient(bot).client.get(path, base_url=ORIGIN)
    assert response.status_code == 403
    assert "Open the whole address" in response.text


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8000", 200), ("127.0.0.1:8000", 200), ("example.com:8000", 403), ("127.0.0.1:8001", 403)],
)
def test_the_host_is_checked(bot, host, status):
    assert WebClient(bot).client.get(f"/{TOKEN}/", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("origin", [None, "null", "http://example.com", "http://127.0.0.1:8001"])
def test_a_post_needs_the_servers_own_origin(bot, origin):
    headers = {"Origin": origin} if origin else {}
    response = WebClient(bot).client.post(
        f"/{TOKEN}/edit?agent=bot&slug=base", base_url=ORIGIN, headers=headers
    )
    assert response.status_code == 403


def test_the_address_works_without_its_last_slash(bot):
    assert WebClient(bot).client.get(f"/{TOKEN}", base_url=ORIGIN).location == f"/{TOKEN}/"


@pytest.mark.parametrize("path", ["/", f"/{TOKEN}/", f"/{TOKEN}/nothing", f"/{TOKEN}/static/pages.js"])
def test_every_response_has_a_strict_policy(bot, path):
    with WebClient(bot).client.get(path, base_url=ORIGIN) as response:
        policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_links_lead_to_pages_that_write_nothing_and_hold_no_token(example):
    before = files_of(example.root)
    pages = WebClient(example).crawl()
    assert len(pages) > 100
    assert {address: page.status for address, page in pages.items() if page.status != 200} == {}
    assert not any(TOKEN in page.html or str(example.root) in page.html for page in pages.values())
    assert files_of(example.root) == before


def test_the_command_prints_an_address_on_loopback_with_a_new_token(bot):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with serving(bot) as address, serving(bot) as other:
        assert urlsplit(address).hostname == "127.0.0.1"
        assert b"Agents" in direct.open(address).read()
        with pytest.raises(urllib.error.HTTPError, match="403"):
            direct.open(f"http://{urlsplit(address).netloc}{urlsplit(other).path}")


def test_a_port_in_use_is_named(bot):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = bot.run("ui", "--port", taken.getsockname()[1])
    assert result.exit_code == 2
    assert "another program uses it" in result.stderr


@pytest.mark.parametrize(
    ("missing", "options", "advice"),
    [("flask", [], "profile-compiler[ui]"), ("duckdb", ["--logs", "a"], "profile-compiler[ui,stats]")],
)
def test_without_an_extra_it_says_what_to_install(bot, monkeypatch, missing, options, advice):
    monkeypatch.setitem(sys.modules, missing, None)
    result = bot.run("ui", *options)
    assert result.exit_code == 2
    assert advice in result.stderr and result.stderr.endswith(f" -m pip install {missing}\n")


def test_a_missing_log_is_named_before_serving(bot):
    result = bot.run("ui", "--logs", "runs.jsonl")
    assert result.exit_code == 2
    assert "runs.jsonl does not exist" in result.stderr


@pytest.mark.parametrize(
    ("is_terminal", "options", "opens"),
    [(True, [], True), (True, ["--no-browser"], False), (False, [], False)],
)
def test_a_browser_is_opened_only_from_a_terminal(bot, monkeypatch, is_terminal, options, opens):
    opened = Queue()
    monkeypatch.setattr(ui_command, "_has_terminal", lambda: is_terminal)
    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr(Workspace, "warm", lambda *_: None)
    monkeypatch.setattr(Server, "run", lambda server: server._server.close())
    address = bot.ok("ui", "--port", 0, *options).strip()
    assert opened.get(timeout=30) == address if opens else opened.empty()


def test_ctrl_c_stops_it_quietly(bot):
    command = [sys.executable, "-m", "profile_compiler", "-C", bot.root, "ui", "--port", "0"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A background job ignores the signal, and its children would too.
    with subprocess.Popen(
        command, **pipes, text=True, preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    ) as server:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            server.stdout.readline().strip()
        ).close()
        server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=30)[1]
    assert server.returncode == 0
