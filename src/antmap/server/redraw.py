"""Draws the files that quick writes leave out, in a process of its own.

A thread would slow the next edit, and could not be stopped for it. A process also outlives a server that is killed.
"""

import subprocess
import sys
from pathlib import Path

from antmap.common.files import DRAWN_FILES

_REST_SECONDS = 0.5  # leaves the cores to the browser while it shows the edit
# Saving an atlas without a change draws its files, and it is safe to kill at any moment.
_PROGRAM = f"""
import sys, time, warnings
time.sleep({_REST_SECONDS})
import antmap
warnings.showwarning = lambda message, *_: print("warning:", message, file=sys.stderr)
try:
    with antmap.editing(sys.argv[1], jobs=1):
        pass
except (antmap.AntmapError, OSError) as error:
    sys.exit(f"warning: the maps and the CSV files were not drawn: {{error}}")
"""


class Redrawer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Unless the files are there. A quick write leaves none."""
        if not all((self._folder / name).exists() for name in DRAWN_FILES):
            # -P keeps the working folder out of its imports. In a session of its own, Ctrl-C does not reach it.
            command = [sys.executable, "-P", "-c", _PROGRAM, str(self._folder)]
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)

    def stop(self) -> None:
        if self._process:
            self._process.kill()
        self._wait()

    def finish(self) -> None:
        self._wait()
        self.start()  # a service manager's signal ends all of the server's processes at once
        self._wait()

    def _wait(self) -> None:
        if self._process:
            self._process.wait()
