"""The folder of downloads. A good copy gives way only to one that has been read and is no older."""

import contextlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

import filelock

from ombros import months
from ombros.disk import digest
from ombros.errors import OmbrosError, RunError
from ombros.workflows.fetch.transfer import UnreachableError

_LEDGER, _LOCK, _ARRIVING = ".ombros-fetch.json", ".ombros-fetch.lock", ".ombros-arriving"


class Shelf:
    """The downloads in a folder, with a ledger of what each is. Names are relative to the folder.

    Attributes
    ----------
    problems
        A sentence for each file that could not be fetched.
    """

    def __init__(self, folder: Path, say: Callable[[str], object]) -> None:
        self.folder, self.say = folder, say
        self.problems: list[str] = []
        self.ledger: dict[str, dict[str, Any]] = {}
        self._lock = filelock.FileLock(folder / _LOCK, blocking=False)

    def __enter__(self) -> Self:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except filelock.Timeout:
            raise RunError(f"Another fetch is writing to {self.folder}. Wait for it.") from None
        except OSError as error:
            raise RunError(
                f"Cannot write in {self.folder}: {error.strerror}. Choose another with --out."
            ) from None
        with contextlib.suppress(OSError, ValueError):
            self.ledger = json.loads((self.folder / _LEDGER).read_text(encoding="utf-8"))
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.folder / _ARRIVING, ignore_errors=True)
        self._lock.release()

    def holds(self, name: str) -> bool:
        """Whether a download is there under this name, or in a folder of this name."""
        return any(
            name in (known, known.partition("/")[0]) and (self.folder / known).exists()
            for known in self.ledger
        )

    def entry(self, name: str) -> dict[str, Any]:
        """What the ledger says of a file, if it is still as it arrived; else nothing."""
        path, entry = self.folder / name, self.ledger.get(name, {})
        return entry if path.is_file() and digest(path) == entry.get("sha256") else {}

    @contextlib.contextmanager
    def noting_problems(self, name: str) -> Iterator[None]:
        """Let one file fail without stopping the next. A server out of reach stops them all."""
        try:
            yield
        except UnreachableError:
            raise
        except OmbrosError as error:
            self.problems.append(f"{name}: {error}")
        except OSError as error:
            self.problems.append(f"{name}: cannot write it: {error.strerror or error}.")

    def arrival(self, name: str) -> Path:
        """Where to download a file. It has its final name, which names its series."""
        path = self.folder / name
        if path.exists() and not self._ours(name):
            raise RunError(
                f"{path} was not fetched by ombros, or has been edited, so it will not be "
                "replaced. Move it, or choose another folder with --out."
            )
        (self.folder / _ARRIVING).mkdir(exist_ok=True)
        return self.folder / _ARRIVING / path.name

    def _ours(self, name: str) -> bool:
        entry = self.ledger.get(name, {})
        return digest(self.folder / name) in (entry.get("sha256"), entry.get("replaces"))

    def accept(self, name: str, read: Callable[[Path], list[int]], **facts: Any) -> None:
        """Read a download, then move it into place.

        Parameters
        ----------
        read
            Gives the months that a file holds, or raises.
        **facts
            For the ledger.
        """
        path = self.folder / name
        arrived, earlier = self.folder / _ARRIVING / path.name, self.entry(name)
        try:
            held = read(arrived)
        except OmbrosError as error:
            # The reader's advice, after its first sentence, is for a file that the user can edit.
            cause = str(error).replace(f"{arrived.parent}{os.sep}", "").partition(". ")[0]
            raise RunError(
                f"what the server sent cannot be read ({cause.rstrip('.')}). "
                "Repeat the command later."
            ) from None
        first, last = months.label(min(held)), months.label(max(held))
        if last < earlier.get("last", last):
            raise RunError(f"the server's copy ends in {last}, and yours in {earlier['last']}.")
        # Publishers do trim early years, but never most of a series.
        if 2 * len(held) < earlier.get("count", 0):
            raise RunError(
                f"the server's copy has {len(held)} months, and yours {earlier['count']}."
            )
        # The ledger goes first and knows both copies, so that a kill leaves the file ours.
        self.ledger[name] = facts | {
            "sha256": digest(arrived),
            "replaces": digest(path) if path.exists() else None,
            "last": last,
            "count": len(held),
        }
        written = arrived.with_name(_LEDGER)
        written.write_text(json.dumps(self.ledger, indent=1), encoding="utf-8")
        written.replace(self.folder / _LEDGER)
        path.parent.mkdir(exist_ok=True)
        arrived.replace(path)
        self.say(f"{name}: {first} to {last}")
