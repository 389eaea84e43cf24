"""A real Dask scheduler with two worker processes, and an S3 server, all on loopback."""

import itertools
import json
import os
import signal
import threading
import time
from dataclasses import asdict

import botocore.exceptions
import pyarrow.parquet as pq
import pytest
import s3fs
from distributed import Client, LocalCluster
from moto.server import ThreadedMotoServer

import antmap
from antmap.sources.remote import RemoteSource
from samples import gzipped, html, made_up_subjects, record, response, write_files, write_jsonl

PADDING = f"<!-- {'x' * 30_000} -->"  # so that a few hundred pages make many batches


@pytest.fixture(scope="module")
def bucket():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        settings = {
            "ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
            "EC2_METADATA_DISABLED": "true",
        }
        for name, value in (settings | {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test"}).items():
            patch.setenv(f"AWS_{name}", value)
        patch.setenv("no_proxy", "*")
        system = s3fs.S3FileSystem()
        system.mkdir("bucket")
        yield system
    server.stop()


@pytest.fixture(scope="module")
def cluster(bucket):
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        yield cluster


@pytest.fixture(scope="module")
def crawl(bucket, tmp_path_factory):
    pages = [
        record(f"https://site.example/{row['id']}", response(html("", row["text"] + PADDING)))
        for row in made_up_subjects(4, 150)
    ]
    files = {f"part{n:03}.warc.gz": gzipped(pages[n::120]) for n in range(120)} | {".hidden": "x", "empty.txt": " "}
    folder = write_files(tmp_path_factory.mktemp("local") / "crawl", files)
    bucket.put(str(folder), "bucket/crawl", recursive=True)
    return folder, antmap.cluster(antmap.read(folder))


def found(atlas):
    return atlas.pages, atlas.state.topics, atlas.skipped, atlas.state.non_pages


def test_s3_reads_as_a_folder_does(crawl):
    assert found(antmap.cluster(antmap.read("s3://bucket/crawl/"))) == found(crawl[1])
    assert len(list(antmap.read("s3://bucket/crawl/part00*.warc.gz", "s3://bucket/crawl/part011.warc.gz"))) == 55
    with pytest.raises(antmap.UsageError, match="no such file"):
        antmap.read("s3://bucket/nothing")


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_worker_killed_in_mid_run_changes_nothing(cluster, crawl, is_remote, monkeypatch):
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)
        victims = list(client.run(os.getpid).values())[:1]

    def progress(stage, done, total):
        if stage == "Reading" and done and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    pile = antmap.read("s3://bucket/crawl" if is_remote else crawl[0])
    monkeypatch.setattr(s3fs.S3FileSystem, "_open", None)  # in this process only: the workers must fetch the files
    atlas = antmap.cluster(pile, scheduler=cluster.scheduler_address, progress=progress)
    assert not victims and found(atlas) == found(crawl[1])


def test_encoding_on_workers(cluster, tiny_model):
    texts = [f"{stem}{n % 40} filler{n}" for stem in ("cat", "car") for n in range(200)]
    there = antmap.cluster(texts, topics=2, model=tiny_model, scheduler=cluster.scheduler_address)
    assert found(there) == found(antmap.cluster(texts, topics=2, model=tiny_model))


def test_workers_replaced_between_two_sources_lose_no_page(bucket, crawl, monkeypatch):
    """The second source starts at an instant at which there is no worker at all."""
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        real = RemoteSource.shares

        def shares(source, options):
            with Client(cluster, set_as_default=False) as client:
                cluster.scale(0)
                while client.nthreads():
                    time.sleep(0.05)
            threading.Timer(2, cluster.scale, [2]).start()
            return real(source, options)

        monkeypatch.setattr(RemoteSource, "shares", shares)
        pile = antmap.read(crawl[0] / "part119.warc.gz", "s3://bucket/crawl/part0*.warc.gz")
        assert len(antmap.cluster(pile, scheduler=cluster.scheduler_address).pages) == 505


def test_a_cluster_that_stays_without_workers_is_an_error(monkeypatch):
    monkeypatch.setattr("antmap.parallel.dask._WORKER_WAIT_SECONDS", 2)
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:

        def texts():
            with Client(cluster, set_as_default=False) as client:
                cluster.scale(0)
                while client.nthreads():
                    time.sleep(0.05)
            yield "goat milk"

        with pytest.raises(antmap.AntmapError, match="no worker for 2 seconds"):
            antmap.cluster(texts(), scheduler=cluster.scheduler_address)


@pytest.mark.parametrize("drops", [2, 99])
def test_a_dropped_connection_is_retried_and_then_reported(cli, crawl, monkeypatch, drops):
    real = s3fs.S3File._fetch_range
    calls = itertools.count()

    def fetch(file, start, end):
        if file.path.endswith("part001.warc.gz") and next(calls) < drops:
            raise botocore.exceptions.ConnectionClosedError(endpoint_url="the bucket")
        return real(file, start, end)

    monkeypatch.setattr(s3fs.S3File, "_fetch_range", fetch)
    monkeypatch.setattr("antmap.sources.remote._WAIT_SECONDS", 0)
    status, output, errors = cli("cluster", "s3://bucket/crawl/part00*.warc.gz")
    assert status == 0 and f"{50 if drops == 2 else 45} pages in" in output
    assert errors.count("\n") == errors.count("part001.warc.gz: the connection failed 3 times") == (drops > 2)


def written(folder, system=None):
    return pq.read_table(folder, filesystem=system).drop_columns(["source", "url", "date"]).to_pylist()


def on_workers(cluster, function):
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)
        return list(client.run(function).values())


@pytest.fixture(scope="module")
def fitted(crawl, tmp_path_factory):
    """An atlas of a sample, its folder, and what it says of the whole crawl on this machine."""
    atlas = antmap.cluster(antmap.read(sorted(crawl[0].glob("part0[0-3]*"))), topics=4)
    folder = tmp_path_factory.mktemp("fitted") / "atlas"
    atlas.save(folder)
    return atlas, folder, list(map(asdict, atlas.predict(antmap.read(crawl[0]))))


def test_workers_read_label_and_write_to_s3(cli, bucket, cluster, fitted, monkeypatch):
    monkeypatch.setattr("antmap.reading.shares._SHARE_BYTES", 100_000)
    command = "predict", fitted[1], "s3://bucket/crawl", "--scheduler", cluster.scheduler_address
    with monkeypatch.context() as in_the_client:
        in_the_client.setattr("antmap.sources.remote.read_file", None)
        in_the_client.setattr("antmap.report.label_parts.PartFolder.write", None)
        status, output, _ = cli(*command, "-o", "s3://bucket/labels")
        assert status == 0 and "600 pages, in 10 parts" in output and "1 skipped" in output
        assert "not empty" in cli(*command, "-o", "s3://bucket/labels")[2]
        assert cli(*command, "-o", "s3://bucket/labels", "--overwrite")[0] == 0
        assert cli(*command, "-o", "s3://mistyped/labels")[0] == 1
    bucket.invalidate_cache()
    assert written("bucket/labels", bucket) == fitted[2]
    assert len(bucket.find("bucket/labels")) == 11 and not bucket.exists("mistyped")
    assert not any(on_workers(cluster, lambda dask_worker: [name for name in dask_worker.plugins if "antmap" in name]))


@pytest.mark.parametrize("largest_file", [0, 1 << 20])
def test_lines_from_a_cluster_are_those_of_one_machine(cli, cluster, crawl, fitted, monkeypatch, largest_file):
    monkeypatch.setattr("antmap.pipeline.bulk._LARGEST_ANSWERED_FILE", largest_file)
    command = "predict", fitted[1], crawl[0]
    assert cli(*command, "--scheduler", cluster.scheduler_address) == cli(*command)


def test_a_worker_killed_while_it_writes_loses_and_doubles_no_label(cluster, fitted, tmp_path):
    rows = [row | {"id": f"{copy}-{row['id']}"} for copy in range(40) for row in made_up_subjects(4, 150)]
    pile = antmap.read(write_jsonl(tmp_path / "long.jsonl", rows))  # three batches, in one task
    victims = on_workers(cluster, os.getpid)
    seen = []

    def kill():
        while not list(tmp_path.glob("labels/*/*.tmp")):
            time.sleep(0.005)
        seen.extend(path.name for path in (tmp_path / "labels").iterdir())
        for victim in victims:
            os.kill(victim, signal.SIGKILL)

    threading.Thread(target=kill, daemon=True).start()
    done = fitted[0].predict(pile, output=tmp_path / "labels", scheduler=cluster.scheduler_address)
    assert [name.partition("-")[0] for name in seen] == ["_unfinished"]
    assert not set(victims) & set(on_workers(cluster, os.getpid))
    assert written(tmp_path / "labels") == list(map(asdict, fitted[0].predict(pile)))
    assert sorted(path.name for path in (tmp_path / "labels").iterdir()) == ["_SUCCESS", "labels-000000.parquet"]
    assert json.loads((tmp_path / "labels/_SUCCESS").read_text()) == asdict(done)


def test_pages_that_workers_cannot_see_are_sent_but_their_output_must_be_shared(cluster, fitted, tmp_path):
    rows = made_up_subjects(4, 10)
    there = {"scheduler": cluster.scheduler_address}
    assert fitted[0].predict(iter(rows), **there) == fitted[0].predict(rows)
    with pytest.raises(antmap.AntmapError, match="does not see memory://labels"):  # each process has its own
        fitted[0].predict(rows, output="memory://labels", **there)

    pile = antmap.read(write_jsonl(tmp_path / "rows.jsonl", rows))
    with pytest.MonkeyPatch.context() as in_the_client:
        in_the_client.setattr("antmap.reading.shares._stamp", lambda path: "another file")
        in_the_client.setattr("antmap.sources.folder.LocalFile.__reduce__", None, raising=False)
        assert fitted[0].predict(pile, **there) == fitted[0].predict(pile)


def test_a_file_that_keeps_killing_workers_is_a_skip(cluster, fitted, tmp_path, monkeypatch):
    class Fatal:
        size = 1

        def __init__(self, path, place):
            self.place = place

        def entries(self):
            os._exit(1)

    monkeypatch.setattr("antmap.sources.given.LocalFile", Fatal)
    rows = made_up_subjects(4, 10)
    write_jsonl(tmp_path / "fatal.jsonl", rows)
    folder = write_files(tmp_path / "pages", {"page.txt": rows[0]["text"]})
    monkeypatch.setattr("antmap.reading.shares._SHARE_BYTES", 1)
    with pytest.warns(antmap.AntmapWarning, match="fatal.jsonl: reading it crashed"):
        pile = antmap.read(tmp_path / "fatal.jsonl", folder)
        fitted[0].predict(pile, output=tmp_path / "labels", scheduler=cluster.scheduler_address)
    assert [(row["id"], row["topic"] >= 0) for row in written(tmp_path / "labels")] == [
        ("fatal.jsonl", False),
        ("page.txt", True),
    ]


def test_workers_encode_the_pages_that_they_label(cluster, tiny_model):
    texts = [f"{stem}{n % 40} filler{n}" for stem in ("cat", "car") for n in range(200)]
    atlas = antmap.cluster(texts[::2], topics=2, model=tiny_model)
    assert atlas.predict(texts, scheduler=cluster.scheduler_address) == atlas.predict(texts)
