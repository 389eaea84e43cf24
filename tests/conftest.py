import pytest
from hypothesis import settings

import antmap
from antmap.cli import run
from samples import subject_rows, write_jsonl

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Run the command in a scratch folder, and return its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return call


@pytest.fixture
def farm(tmp_path):
    """A JSON Lines file of sixty pages on three subjects."""
    return write_jsonl(tmp_path / "farm.jsonl", subject_rows(20))


@pytest.fixture
def atlas():
    return antmap.cluster(subject_rows(20), topics=3)
