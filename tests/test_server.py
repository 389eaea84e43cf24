import httpx
import pytest

import antmap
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
