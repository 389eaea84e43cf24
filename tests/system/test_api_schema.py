import subprocess
import sys
from pathlib import Path

import antmap
from samples import running_server, subject_rows


def test_no_generated_request_causes_a_server_error(tmp_path):
    antmap.cluster(subject_rows(20)).save(tmp_path)
    with running_server(tmp_path) as url:
        checks = "not_a_server_error,response_schema_conformance,status_code_conformance"
        options = "--checks", checks, "--max-examples", "60", "--seed", "0"
        done = subprocess.run(
            [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json", *options],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout
