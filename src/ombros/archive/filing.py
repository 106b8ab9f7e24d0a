"""Adding an issue to an archive.

It is written in a hidden folder and then renamed. A rename is all or nothing, and fails if its name
is taken, so neither a kill nor a second writer can damage the archive, and it needs no lock.
"""

import datetime
import itertools
import json
import os
import secrets
import shutil
from pathlib import Path

from ombros import disk, months
from ombros.archive import seal
from ombros.archive.issue import OUTLOOK, RECORD, issues
from ombros.archive.outlook import issued_outlook
from ombros.errors import RunError
from ombros.formatting import write_csv
from ombros.records.dataset import listed
from ombros.results import Results
from ombros.results.settings_file import settings_text
from ombros.version import FORMAT_VERSION, __version__


def refuse_unusable(archive: Path) -> None:
    """Refuse, before the work, an archive in which nothing could be filed."""
    nearest = next(path for path in (archive, *archive.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise RunError(f"Cannot write in {nearest}. Choose another folder with --archive.")


def file(run: Results, archive: Path, out: Path | None = None) -> Path:
    """Add a run's outlook to an archive, and give the new issue's folder.

    Parameters
    ----------
    run
        A finished forecast.
    archive
        The archive's folder, which is made if need be.
    out
        The run's folder, if it has one. Its bulletin is kept too.
    """
    incoming = archive / f".incoming-{secrets.token_hex(8)}"
    try:
        with disk.writing(archive, "choose another folder with --archive"):
            incoming.mkdir(parents=True)
            _write(run, incoming, out)
            return _claim(incoming, archive / months.label(run.origin))
    except RunError as error:
        raise RunError(f"The outlook is not filed. {error} Then repeat the command.") from None
    finally:
        shutil.rmtree(incoming, ignore_errors=True)


def now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)


def _write(run: Results, folder: Path, out: Path | None) -> None:
    outlook = issued_outlook(run)
    deflated = {name: {"zlib": True} for name in outlook.data_vars}
    outlook.to_netcdf(disk.begun(folder / OUTLOOK), engine="netcdf4", encoding=deflated)
    for name in {"forecast", "seasonal"} & set(run.table_names):
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as table:
            write_csv(run.pieces(name), table)
    if out is not None and (out / "bulletin.html").is_file():
        shutil.copyfile(out / "bulletin.html", folder / "bulletin.html")
    (folder / "settings.toml").write_text(settings_text(run), encoding="utf-8")
    record = {
        "format_version": FORMAT_VERSION,
        "ombros": __version__,
        "origin": months.label(run.origin),
        "issued": now().strftime("%Y-%m-%dT%H:%M:%SZ"),
        "variable": run.variable.name,
        "method": run.method,
        "sha256": disk.digest(folder / OUTLOOK),
        "inputs": listed(run.dataset, "sources"),
        "settings": run.dataset.attrs["settings"],
    }
    text = json.dumps(record, indent=1, ensure_ascii=False)
    (folder / RECORD).write_text(text, encoding="utf-8")
    seal.write(folder)
    for path in folder.iterdir():  # On the disk before the rename, in case the power fails.
        with path.open("r+b") as written:
            os.fsync(written.fileno())


def _claim(incoming: Path, origin: Path) -> Path:
    """Rename the new issue to the next number that no other writer has taken."""
    origin.mkdir(exist_ok=True)
    taken = [issue.number for issue in issues(origin.parent) if issue.folder.parent == origin]
    for number in itertools.count(max(taken, default=0) + 1):
        target = origin / f"issue-{number}"
        try:
            return incoming.rename(target)
        except OSError:
            if not target.exists():
                raise
    raise AssertionError
