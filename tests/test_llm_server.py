"""`antmap name` and `ChatModel`, against a chat server on loopback."""

import json
import socket
import time
from base64 import b64encode

import pytest

import antmap
from antmap.naming import chat
from antmap.naming.chat_address import ChatAddress
from test_llm_names import names
from web_server import Handler, serving

KEY = "sk-made-up-0123456789"


def completion(content, finish_reason="stop", **more):
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **more}, "finish_reason": finish_reason}
    return json.dumps({"object": "chat.completion", "choices": [choice]})


def error(status, message, headers=(), **more):
    return status, dict(headers), json.dumps({"error": {"message": message, **more}})


@pytest.fixture
def server(monkeypatch):
    """Gives its `replies` in turn, which are routes, and then good answers. It keeps the `bodies` that it got."""
    monkeypatch.setattr(Handler, "do_POST", Handler.do_GET, raising=False)
    monkeypatch.setattr(chat, "_FIRST_WAIT", 0.01)
    for variable in "ANTMAP_LLM_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL":
        monkeypatch.delenv(variable, raising=False)

    def route(handler):
        served.bodies.append(json.loads(handler.rfile.read(int(handler.headers["Content-Length"]))))
        good = completion(f"Name: Subject {len(served.bodies)}\nDescription: All about it.")
        reply = served.replies.pop(0) if served.replies else good
        return reply(handler) if callable(reply) else reply

    with serving() as served:
        served.replies = []
        served.bodies = []
        served.routes["*"] = route
        yield served


@pytest.fixture
def name(cli, atlas, server, tmp_path):
    atlas.save(tmp_path / "out")
    return lambda *more, url=server.url: cli("name", "out", "--llm", url, "--llm-model", "tiny", *more)


def test_the_command_names_shows_and_can_be_undone(cli, name, server, atlas):
    status, output, errors = name()
    assert (status, errors) == (0, "") and "3 topics named" in output
    assert [(body["model"], body["stream"], body["messages"][0]["role"]) for body in server.bodies] == [
        ("tiny", False, "user")
    ] * 3
    assert names(antmap.load("out")) == ["Subject 1", "Subject 2", "Subject 3"]
    assert "All about it." in cli("show", "out")[1] and "All about it." in cli("show", "out", "--topic", 0)[1]
    assert "name: 3 topics" in cli("history", "out")[1]
    cli("undo", "out")
    assert list(antmap.load("out").topics) == list(atlas.topics)


@pytest.mark.parametrize(
    ("typed", "requested"),
    [
        *((path, "/v1/chat/completions") for path in ("", "/", "/v1", "/v1/", "/v1/chat/completions/")),
        ("/chat/completions", "/chat/completions"),
        ("/openai/x?api-version=1", "/openai/x/chat/completions?api-version=1"),
    ],
)
def test_forms_of_the_url(server, typed, requested):
    antmap.ChatModel(server.url + typed, "tiny")("Hello")
    assert list(server.paths()) == [requested]


@pytest.mark.parametrize("url", ["", "llama3", "ftp://127.0.0.1", "http://me:12/secret@127.0.0.1", "http://[/v1"])
def test_a_wrong_url_gets_one_line(url):
    with pytest.raises(antmap.UsageError, match=r"valid URL, such as http://localhost:11434/v1$"):
        antmap.ChatModel(url, "tiny")


def endless(piece, pause):
    def reply(handler):
        handler.start(200, {})
        while True:
            handler.wfile.write(piece)
            time.sleep(pause)

    return reply


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ([completion(None, refusal="Not this.")], "refused: 'Not this.'"),
        ([completion([{"type": "refusal", "refusal": "Not this."}])], "refused: 'Not this.'"),
        ([completion(None)], "empty"),
        ([completion("Name: Goa", "length")], "cut off"),
        ([completion("Goats", "content_filter")], "content filter"),
        (["<html>Welcome</html>"], "other than a chat completion"),
        (['{"choices": []}'], "other than a chat completion"),
        ([error(400, "exceeds the context size")], "HTTP 400: exceeds the context size"),
        ([error(200, "overloaded")], "overloaded"),
        ([(500, {}, '{"error": "out of memory"}')] * 3, "HTTP 500: out of memory"),
        ([lambda handler: None], "connection failed"),
        ([endless(b" ", 0.05)], "timeout of 1 seconds"),
        ([endless(b" " * 65536, 0)], "larger than 1 MB"),
    ],
)
def test_a_bad_reply_leaves_that_topics_name(name, server, atlas, replies, reason):
    server.replies += replies
    status, _, errors = name("--timeout", 1)
    assert status == 0 and errors.startswith("warning: topic 0 stays") and reason in errors and errors.count("\n") == 1
    assert [new == old for new, old in zip(names(antmap.load("out")), names(atlas), strict=True)] == [1, 0, 0]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (error(401, "no key"), "set ANTMAP_LLM_KEY"),
        (error(404, "model 'tiny' not found"), "model 'tiny' not found"),
        (error(429, "No credit.", code="insufficient_quota"), "No credit."),
        (error(429, "Slow down.", {"Retry-After": "3600"}), "3,600 seconds"),
        ((307, {"Location": "/elsewhere"}), "redirect"),
    ],
)
def test_a_lasting_fault_ends_the_run_at_once(name, server, reply, reason):
    server.replies.append(reply)
    status, _, errors = name()
    assert status == 1 and reason in errors and errors.count("\n") == 1
    assert len(server.requests) == 1 and not antmap.load("out").history()

    server.replies += [completion("Goats"), reply]
    status, _, errors = name()
    assert status == 0 and "2 topics (1, 2) stay" in errors and names(antmap.load("out"))[0] == "Goats"


def test_a_dead_server_gets_one_line(name):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        status, _, errors = name(url=f"http://me:hunter2@127.0.0.1:{unused.getsockname()[1]}?key=hunter2")
    assert status == 1 and "cannot reach" in errors and errors.count("\n") == 1 and "hunter2" not in errors


def test_a_busy_server_is_asked_again_when_it_says(server, monkeypatch):
    waits = []
    monkeypatch.setattr(chat.time, "sleep", waits.append)
    parts = [{"type": "thinking"}, {"type": "text", "text": "Go"}, {"type": "text", "text": "ats"}]
    server.replies += [error(429, "Wait.", {"Retry-After": "7"}), error(503, "Loading model"), completion(parts)]
    assert antmap.ChatModel(server.url, "tiny")("Hello") == "Goats" and 7 in waits


def test_a_rejected_temperature_is_left_out(name, server):
    server.replies.append(error(400, "Unsupported value: 'temperature'", param="temperature"))
    assert name()[::2] == (0, "")
    assert ["temperature" in body for body in server.bodies] == [True, False, False, False]


def test_the_key_is_sent_and_never_shown_or_stored(name, server, monkeypatch, tmp_path):
    monkeypatch.setenv("ANTMAP_LLM_KEY", f"{KEY}\n")
    server.replies += [error(400, f"Bad: {KEY}"), completion(f"Name: Goats\nDescription: {KEY}")]
    status, output, errors = name()
    assert {headers["Authorization"] for _, headers in server.heads} == {f"Bearer {KEY}"}
    assert status == 0 and errors.count("warning") == 2 and KEY not in output + errors
    assert not any(KEY.encode() in file.read_bytes() for file in (tmp_path / "out").iterdir())


def test_a_login_in_the_url_is_sent_and_never_shown(name, server):
    server.replies.append(error(403, "Not with p@ss."))
    url = server.url.replace("://", "://me:p%40ss@")
    assert "Not with [hidden]." in name(url=url)[2] and "me:" not in repr(antmap.ChatModel(url, "tiny"))
    assert server.heads[0][1]["Authorization"] == f"Basic {b64encode(b'me:p@ss').decode()}"


def test_openais_key_goes_only_to_its_own_server(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert ChatAddress("https://api.openai.com/v1").authorization == f"Bearer {KEY}"
    assert not ChatAddress("http://api.openai.com").authorization and not ChatAddress(server.url).authorization
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    assert ChatAddress(server.url).authorization and not ChatAddress("https://api.openai.com").authorization


def test_no_proxy_sees_a_plain_request(name, monkeypatch):
    with serving() as proxy:
        for variable, value in ("http_proxy", proxy.url), ("all_proxy", proxy.url), ("no_proxy", ""):
            monkeypatch.setenv(variable, value)
        assert name()[::2] == (0, "") and not proxy.requests


def test_edits_made_while_the_model_is_asked_are_kept(name, server, tmp_path):
    def edit_meanwhile(handler):
        with antmap.editing(tmp_path / "out") as atlas:
            atlas.rename(0, "Mine")
            atlas.merge(1, 2)
        return completion("Name: Goats\nDescription: Theirs.")

    server.replies.append(edit_meanwhile)
    status, _, errors = name()
    atlas = antmap.load("out")
    assert status == 0 and "changed while the model was asked" in errors
    assert [change.command for change in atlas.history()] == ["rename", "merge", "name"]
    assert (atlas.topics[0].name, atlas.topics[0].description, atlas.topics[1].description) == ("Mine", "Theirs.", "")
