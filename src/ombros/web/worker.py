"""One job of the page, in a process of its own so that a failure or a cancel spares the server."""

import json
import os
import sys
import threading
from pathlib import Path

from ombros.errors import OmbrosError
from ombros.runs.run import findings
from ombros.runs.studies import execute

_READING = 0.05
# A run does not know its stages in advance, so each takes a part of what is left of the bar.
_PARTS, _USUAL_PART = {"Fitting": 0.45, "Drawing": 0.9}, 0.2


class Overall:
    """One share for a whole run, from the counts of its stages. It never falls, or reaches 1."""

    def __init__(self) -> None:
        self._spans: dict[str, tuple[float, float]] = {}
        self._share = self._given = _READING

    def __call__(self, stage: str, done: int, total: int) -> float:
        if stage not in self._spans:
            width = (1 - self._given) * _PARTS.get(stage.split()[0], _USUAL_PART)
            self._spans[stage] = self._given, width
            self._given += width
        start, width = self._spans[stage]
        self._share = max(self._share, start + width * done / max(total, 1))
        return self._share


def _stop_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)  # The server holds the other end, and never writes.
    os._exit(1)


def _tell(**news: object) -> None:
    sys.stdout.write(json.dumps(news) + "\n")
    sys.stdout.flush()


def main(kind: str, folder: Path) -> None:
    """Run ``settings.toml`` in the folder, and report each step as a line of JSON."""
    threading.Thread(target=_stop_with_server, daemon=True).start()
    overall = Overall()

    def progress(stage: str, done: int, total: int) -> None:
        _tell(stage=stage, share=overall(stage, done, total))

    _tell(stage="Reading", share=_READING / 2)
    try:
        run = execute(kind, None, {"config": folder / "settings.toml"}, folder / "out", progress)
        found = findings(run)
    except OmbrosError as error:
        _tell(state="failed", message=str(error))
    else:
        _tell(state="done", title=found.title, headlines=list(found.headlines))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
