"""A real Dask scheduler with two worker processes, and an S3 server, all on loopback."""

import itertools
import os
import signal
import threading
import time

import botocore.exceptions
import pytest
import s3fs
from distributed import Client, LocalCluster
from moto.server import ThreadedMotoServer

import antmap
from antmap.sources.remote import RemoteSource
from samples import gzipped, html, made_up_subjects, record, response, write_files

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
