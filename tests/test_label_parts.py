"""`predict -o` on one machine."""

import pickle
from dataclasses import asdict

import pyarrow.parquet as pq
import pytest

import antmap
from antmap.pipeline.labeller import Labeller
from samples import subject_rows, write_files, write_jsonl


def written(folder):
    return pq.read_table(folder).drop_columns(["source", "url", "date"]).to_pylist()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("batch", [1, 7, 61, 1000])
def test_parts_hold_the_predictions_whatever_the_batches(atlas, tmp_path, monkeypatch, batch):
    monkeypatch.setattr("antmap.reading.batches.BATCH_ENTRIES", batch)
    monkeypatch.setattr("antmap.pipeline.bulk._BATCHES_A_PART", 4)
    pile = antmap.read(write_jsonl(tmp_path / "new.jsonl", [*subject_rows(20), {"id": "blank", "text": " "}]))
    done = atlas.predict(pile, output=tmp_path / "labels")
    assert written(tmp_path / "labels") == list(map(asdict, atlas.predict(pile)))
    assert done == antmap.Labelling(60, 1, {1: 16, 7: 3}.get(batch, 1))


def test_rows_without_ids_stay_apart_in_different_batches(atlas, tmp_path, monkeypatch):
    monkeypatch.setattr("antmap.reading.batches.BATCH_ENTRIES", 4)
    rows = [{"text": row["text"]} for row in subject_rows(2)]
    pile = antmap.read(write_jsonl(tmp_path / "a.jsonl", rows), write_jsonl(tmp_path / "b.jsonl", rows))
    atlas.predict(pile, output=tmp_path / "labels")
    assert written(tmp_path / "labels") == list(map(asdict, atlas.predict(pile)))


def test_only_earlier_labels_are_replaced_and_only_by_a_whole_run(cli, atlas, farm, tmp_path):
    atlas.save("atlas")
    folder = write_files(tmp_path / "labels", {"notes.txt": "mine", "labels-000007.parquet": "old", "_SUCCESS": ""})
    before = contents(folder)
    assert cli("predict", "atlas", farm, "-o", folder)[0] == 1

    def interrupted():
        yield from subject_rows(5000)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        atlas.predict(interrupted(), output=folder, overwrite=True)
    blank = write_jsonl(tmp_path / "blank.jsonl", [{"text": " "}])
    assert "no pages in blank.jsonl: 1 skipped" in cli("predict", "atlas", blank, "-o", folder, "--overwrite")[2]
    assert contents(folder) == before

    assert cli("predict", "atlas", farm, "-o", folder, "--overwrite")[0] == 0
    assert contents(folder).keys() == {"notes.txt", "labels-000000.parquet", "_SUCCESS"}


def test_wrong_outputs_get_one_line(cli, atlas, farm):
    atlas.save("atlas")
    for *arguments, cause in [
        (farm, "-o", farm, "--overwrite", "is a file"),
        (".", "-o", "labels", "within a source"),
        (farm, "-o", "", "must be a folder"),
        (farm, "--overwrite", "only with -o"),
        (farm, "-o", "labels", "--text-column", "body", "no column"),
    ]:
        status, _, errors = cli("predict", "atlas", *arguments)
        assert status == 2 and cause in errors and errors.count("\n") == 1
    assert not farm.with_name("labels").exists()


def test_what_goes_to_a_worker_has_no_text(atlas):
    sent = pickle.dumps(Labeller(atlas.state, False))
    assert not any(page.excerpt.encode() in sent for page in atlas.pages)
    assert not pickle.loads(sent)._state.texts.unsaved
