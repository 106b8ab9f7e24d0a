"""The run folder. An earlier run gives way only to a whole new one; other files stay."""

import contextlib
import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from ombros.errors import RunError

MANIFEST = ".ombros-files.json"
WORK = ".ombros-work"
# Written by every run, so a clash is refused before the work and not after it.
_ALWAYS = ("results.nc", "settings.toml", "report.html")


def _written_before(out: Path) -> set[str]:
    try:
        names = json.loads((out / MANIFEST).read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return set()
    return {name for name in names if (out / name).resolve().is_relative_to(out.resolve())}


def refuse_foreign(out: Path, names: Iterable[str] = ()) -> None:
    """Refuse a folder in which a run would replace a file that ombros did not write."""
    for name in sorted({*names, *_ALWAYS} - _written_before(out)):
        if (out / name).exists():
            raise RunError(
                f"{out / name} was not written by ombros, so it will not be replaced. "
                "Move it, or choose another folder with --out."
            )


@contextlib.contextmanager
def working_folder(out: Path) -> Iterator[Path]:
    """A hidden folder inside the run folder. The jobs saved there let a stopped run resume."""
    work, existed = out / WORK, out.exists()
    try:
        work.mkdir(parents=True, exist_ok=True)
        try:
            yield work
        except BaseException:
            if not any(work.glob("*.npz")) and not (work / "earlier").exists():
                shutil.rmtree(work if existed else out, ignore_errors=True)
            raise
    except OSError as error:
        raise RunError(
            f"Cannot write {error.filename or out}: {error.strerror or error}. Close any of its "
            "files that are open, or choose another folder with --out."
        ) from None
    shutil.rmtree(work, ignore_errors=True)


def fresh_stage(work: Path) -> Path:
    """An empty folder in which to write the new run."""
    shutil.rmtree(work / "stage", ignore_errors=True)
    (work / "stage").mkdir()
    return work / "stage"


def _staged(stage: Path) -> set[str]:
    return {path.relative_to(stage).as_posix() for path in stage.rglob("*") if path.is_file()}


def add(stage: Path, out: Path) -> None:
    """Move staged files into the run that they were made from."""
    new = _staged(stage)
    (stage / MANIFEST).write_text(json.dumps(sorted(new | _written_before(out))), encoding="utf-8")
    for name in [MANIFEST, *sorted(new)]:
        (out / name).parent.mkdir(exist_ok=True)
        (stage / name).replace(out / name)


def publish(stage: Path, out: Path) -> None:
    """Move the staged files in and the earlier run's out. If any move fails, all are undone."""
    new = _staged(stage)
    refuse_foreign(out, new)
    old, aside = _written_before(out), stage.with_name("earlier")
    (stage / MANIFEST).write_text(json.dumps(sorted(new)), encoding="utf-8")
    moves = [
        (out / name, aside / name) for name in [*sorted(old), MANIFEST] if (out / name).is_file()
    ]
    moves += [(stage / name, out / name) for name in [MANIFEST, *sorted(new)]]
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            done.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(done):
            if target.exists() and not source.exists():
                target.replace(source)
        raise
