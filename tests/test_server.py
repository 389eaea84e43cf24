import html
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

import antmap
from antmap.server.models import CLUSTER_EXAMPLE
from samples import running_server, subject_rows


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    antmap.cluster(subject_rows(20), topics=3).save(folder)
    with running_server(folder) as url, httpx.Client(base_url=url, trust_env=False) as client:
        yield client, folder


def test_the_atlas(served):
    client, folder = served
    assert "<canvas" in client.get("/").text
    assert len(client.get("/pages", params={"topic": 1, "offset": 15}).json()) == 5
    assert client.get("/page", params={"id": "goats/1"}).json()["words"]
    assert client.get("/search", params={"q": "oven"}).json()[0]["id"].startswith("bread")
    assert [client.get(path).status_code for path in ("/page?id=../x", "/search", "/search?like=x")] == [404, 422, 422]
    with antmap.editing(folder) as atlas:
        atlas.rename(0, "Edited meanwhile")
    assert client.get("/topics").json()[0]["name"] == "Edited meanwhile"


def test_cluster_keeps_nothing_and_reads_no_path(served):
    client, folder = served
    before = sorted(folder.iterdir())
    documents = [{"snippet": row["text"]} for row in subject_rows(8)] + [{"url": str(folder / "pages.csv")}]
    answer = client.post("/cluster", json={"documents": documents, "topics": 3}).json()
    assert answer["labels"] == answer["labels"][:3] * 8 + [-1]
    assert sorted(n for topic in answer["topics"] for n in topic["documents"]) == list(range(24))
    assert sorted(folder.iterdir()) == before
    assert client.post("/cluster", json={"documents": documents, "topics": 99}).status_code == 422


def test_docs_load_nothing(served):
    page = served[0].get("/docs").text
    assert "POST /cluster" in page and "<script" not in page and "<link" not in page
    assert "/search" in served[0].get("/openapi.json").json()["paths"]


def test_guards(served):
    client, _ = served
    assert client.base_url.host == "127.0.0.1"
    assert [client.get("/topics", headers={"Host": host}).status_code for host in ("evil.example", "[::1]:80")] == [
        400,
        200,
    ]
    for content in bytes(5 << 20), iter([bytes(1 << 20)] * 5):
        assert client.post("/cluster", content=content).status_code == 413


def test_unknown_topics(served):
    queries = "topic=99", "topic=0&subtopic=99", "subtopic=99", "topic=0&offset=999"
    assert [served[0].get(f"/pages?{query}").status_code for query in queries] == [404, 404, 404, 200]


def test_what_the_served_map_asks_for(served, tmp_path):
    client, _ = served
    hits = client.get("/search", params={"q": "oven", "limit": 100_000}).json()
    assert list(hits[0]) == ["rank", "score", "id", "title", "topic"]
    row = subject_rows(1)[0]
    assert client.get("/text", params={"id": row["id"]}).json() == row
    assert client.get("/text", params={"id": "none"}).status_code == 404
    antmap.cluster(subject_rows(5), text=False).save(tmp_path)
    with running_server(tmp_path) as url:
        answer = httpx.get(f"{url}/text", params={"id": row["id"]}, trust_env=False)
    assert answer.json() == {"id": row["id"], "text": None}


def test_each_route_has_an_example_that_works(served):
    client, _ = served
    page = client.get("/docs").text
    paths = []
    for command in re.findall(r"<pre>(.*?)</pre>", page, re.DOTALL):
        words = shlex.split(html.unescape(command))
        answer = client.post(words[3], json=json.loads(words[5])) if "-d" in words else client.get(words[1])
        assert answer.status_code == 200
        assert answer.json()
        paths.append(answer.url.path)
    assert paths == list(client.get("/openapi.json").json()["paths"])
    assert "4 MB and 1,000 documents" in page


def test_the_documented_request_gets_the_documented_answer(served):
    manual = (Path(__file__).parents[1] / "docs/server.md").read_text("utf-8")
    request = json.loads(re.search(r"-d '(.*?)'", manual, re.DOTALL)[1])
    answer = served[0].post("/cluster", json=request).json()
    assert request == CLUSTER_EXAMPLE
    assert sorted(sorted(topic["ids"]) for topic in answer["topics"]) == [[1, 3], [2, 4]]
    assert answer == json.loads(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1])


def ids_in_order(answer):
    placed = [pair for topic in answer["topics"] for pair in zip(topic["documents"], topic["ids"], strict=True)]
    return [id for _, id in sorted(placed)]


def test_cluster_gives_ids_back_unchanged(served):
    url = "https://ann:secret@farm.example/a?token=abcdef0123456789"
    ids = [7, 7, "7", 0, 2.5, 2**70, " a ", url]
    fields = [{"id": id} for id in ids] + [{"url": url}, {"url": url}, {"doc_id": 3}, {"id": None}]
    documents = [{"text": row["text"], **more} for row, more in zip(subject_rows(4), fields, strict=True)]
    answer = served[0].post("/cluster", json={"documents": documents}).json()
    assert ids_in_order(answer) == [*ids, url, url, 3, "12"]
    assert served[0].post("/cluster", json={"documents": [{"id": True, "text": "Goats"}]}).status_code == 422


@pytest.mark.parametrize(
    "shape",
    [
        lambda text: {"content": text, "title": None, "url": None},
        lambda text: {"Headline": text, "link": "https://farm.example/"},
        lambda text: {"text": "", "snippet": text, "description": "The same for all"},
        lambda text: {"html": f"<p>{text}</p>"},
        lambda text: {"metadata": {"description": text}},
    ],
)
def test_cluster_takes_the_fields_of_tables(served, shape):
    documents = [{**shape(row["text"]), "rank": 1} for row in subject_rows(8)]
    request = {"documents": documents, "topics": 3, "query": None, "seed": None, "language": None}
    answer = served[0].post("/cluster", json=request).json()
    assert sorted(answer["labels"][:3]) == [0, 1, 2]
    assert answer["labels"] == answer["labels"][:3] * 8
    assert answer["unknown_fields"] == ["rank"]


@pytest.mark.parametrize(
    "body", [{"documents": [{"blurb": "Goats give milk"}]}, {"documents": [{"text": "Goats"}], "blurb": 1}]
)
def test_cluster_names_the_field_that_it_does_not_know(served, body):
    answer = served[0].post("/cluster", json=body)
    assert answer.status_code == 422
    assert "blurb" in answer.json()["detail"]
    assert "unknown field" in answer.json()["detail"]


def test_without_a_folder_it_says_how_to_get_a_map():
    command = [sys.executable, "-m", "antmap", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://[^;]+", server.stderr.readline())[0]
            answers = [httpx.get(url + path, follow_redirects=True, trust_env=False) for path in ("/", "/topics")]
        finally:
            server.kill()
        said = [server.stderr.read(), *(answer.text for answer in answers)]
    assert [answer.status_code for answer in answers] == [200, 404]
    assert all("antmap serve OUT" in text for text in said)
