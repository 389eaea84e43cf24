import shutil
import subprocess
import zipfile

import pytest

import antmap
from samples import subject_rows
from test_apply import changes, edited

IDS = ["007", "7", "3.10", "1-2", "true", "=a", "123456789012345678", "123456789012345679", "12:30", "50%", "3/4"]
NAMES = ["1.10", "March 2024", "Café 50%"]


def saved_by_libreoffice(file, kind, *options):
    soffice = shutil.which("soffice")
    assert soffice, "these tests need LibreOffice's soffice on PATH"
    folder = file.parent / "saved"
    profile = f"-env:UserInstallation={(file.parent / 'profile').as_uri()}"
    command = [soffice, profile, "--headless", *options, "--convert-to", kind, "--outdir", folder, file]
    subprocess.run(command, check=True, capture_output=True)
    return folder / f"{file.stem}.{kind.partition(':')[0]}"


@pytest.fixture
def atlas():
    rows = subject_rows(20)
    for row, id in zip(rows, IDS, strict=False):
        row["id"] = id
    atlas = antmap.cluster(rows, topics=3)
    for number, name in enumerate(NAMES):
        atlas.rename(number, name)
    return atlas


# The codes are of English and German; and of a semicolon, a quote and Windows-1252.
@pytest.mark.parametrize(("locale", "kind"), [(1033, "xlsx"), (1031, "csv:Text - txt - csv (StarCalc):59,34,1")])
def test_a_csv_file_is_applied_whatever_libreoffice_takes_its_cells_for(atlas, tmp_path, locale, kind):
    atlas.save(tmp_path / "out")
    file = edited(tmp_path / "out", {id: {"topic": "Crêpes"} for id in IDS[::2]})
    applied = atlas.apply(saved_by_libreoffice(file, kind, f"--infilter=CSV:44,34,76,1,,{locale},false,true"))
    assert changes(applied) == (IDS[::2], [])
    assert [topic.name for topic in atlas.topics] == [*NAMES, "Crêpes"]


def test_the_workbook_keeps_its_drop_down_in_libreoffice_and_has_no_edit(atlas, tmp_path):
    atlas.export(tmp_path / "audit.xlsx")
    saved = saved_by_libreoffice(tmp_path / "audit.xlsx", "ods")
    with zipfile.ZipFile(saved) as parts:
        assert "cell-content-is-in-list([$&apos;Topic names&apos;.$A$2:.$A$4])" in parts.read("content.xml").decode()
    assert changes(atlas.apply(saved)) == ([], [])
