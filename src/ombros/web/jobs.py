"""The uploads and runs of one server."""

import json
import os
import re
import secrets
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from ombros.errors import RunError
from ombros.settings import Settings

MOST_RUNNING = 2


class Job:
    """A run in another process. ``status`` is replaced whole, so it can be read at any time."""

    def __init__(self, kind: str, folder: Path, upload: str) -> None:
        self.out, self.upload = folder / "out", upload
        self.status: dict[str, Any] = {
            "state": "running",
            "stage": "Starting",
            "done": 0,
            "total": 1,
        }
        self._cancelled = False
        command = [sys.executable, "-P", "-m", "ombros.web.worker", kind, str(folder)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        with self._process as process:
            for line in process.stdout or ():
                if line.startswith("{"):
                    self.status = self.status | json.loads(line)
        if self.status["state"] == "running":
            message = (
                "The run stopped unexpectedly. The terminal that started the server shows why."
            )
            self.status = (
                {"state": "cancelled"}
                if self._cancelled
                else {"state": "failed", "message": message}
            )

    def cancel(self) -> None:
        self._cancelled = True
        self._process.kill()
        self._listener.join(timeout=10)


class Jobs:
    """Everything under one folder, found by keys that cannot be guessed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.uploads: dict[str, dict[str, Any]] = {}
        self.runs: dict[str, Job] = {}
        self._starting = threading.Lock()

    def new_folder(self) -> Path:
        folder = self.folder / secrets.token_hex(8)
        folder.mkdir()
        return folder

    def start(self, kind: str, settings: Settings, upload: str) -> str:
        with self._starting:
            if sum(job.status["state"] == "running" for job in self.runs.values()) >= MOST_RUNNING:
                raise RunError(
                    f"{MOST_RUNNING} runs are going already. Wait for one, or cancel it."
                )
            folder = self.new_folder()
            (folder / "settings.toml").write_text(settings.to_toml(), encoding="utf-8")
            self.runs[folder.name] = Job(kind, folder, upload)
        return folder.name

    def cancel_all(self) -> None:
        for job in self.runs.values():
            job.cancel()

    def without_paths(self, message: object) -> str:
        """A message that names uploaded files as the user knows them."""
        separator = re.escape(os.sep)
        return re.sub(
            rf"{re.escape(str(self.folder))}{separator}\w+{separator}\d+{separator}",
            "",
            str(message),
        )
