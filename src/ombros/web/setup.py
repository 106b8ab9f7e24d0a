"""An entry before it runs: taking in a form, reading the files, and finding what is wrong."""

import logging
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from werkzeug.datastructures import FileStorage, MultiDict

from ombros.errors import OmbrosError, RecordError, SettingsError
from ombros.settings import APPLIES, Settings
from ombros.web import form
from ombros.web.workspace import Entry
from ombros.workflows import review

ONE_READER = threading.Lock()  # The NetCDF library is not safe across threads.


@dataclass(frozen=True)
class Checked:
    """What was read, if anything was, and what stands in the way of a run, if anything does."""

    read: review.Review | None
    problem: str = ""
    previews: tuple[review.Preview, ...] = ()


def files_of(entry: Entry) -> dict[str, list[Path]]:
    return {name: entry.files(name) for name in form.UPLOADS}


def options_of(entry: Entry) -> dict[str, Any]:
    return form.options_of(entry.values, files_of(entry), entry.example)


def name_of(entry: Entry) -> str:
    """The name that the user gave, or else one from the files and the work."""
    if given := "".join(entry.values.get("name", ())).strip():
        return given
    names = [path.name for path in entry.files("files")]
    source = names[0] if names else form.EXAMPLES.get(entry.example, "no file")
    more = f" and {len(names) - 1} more" if len(names) > 1 else ""
    return f"{form.KINDS[form.kind_of(entry.values)][1]}: {source}{more}"


def values_in(fields: MultiDict[str, str]) -> dict[str, list[str]]:
    """The fields of a form that hold anything."""
    return {name: fields.getlist(name) for name in form.NAMES if any(fields.getlist(name))}


def take(
    entry: Entry, fields: MultiDict[str, str], uploads: MultiDict[str, FileStorage]
) -> tuple[list[str], bool]:
    """Put a form into an entry. Give remarks on its files, and whether every one was kept."""
    entry.values, remarks, all_kept = values_in(fields), [], True
    unwanted = set(fields.getlist("remove"))
    for option in form.UPLOADS:
        earlier, added = entry.files(option), []
        for upload in uploads.getlist(option):
            try:
                if upload.filename:
                    added.append(entry.add_file(option, upload.filename, upload.stream))
            except RecordError as error:
                remarks.append(str(error))
                all_kept = False
        replaces_all = bool(added) and form.FIELDS[option].control == "file"
        for path in earlier:
            if path in added:
                remarks.append(f"{path.name} has replaced the earlier file of that name.")
            elif replaces_all or unwanted & {option, f"{option}/{path.name}"}:
                path.unlink()
        for path in {path for path in added if added.count(path) > 1}:
            remarks.append(f"Two files are called {path.name}. Rename one, and add both again.")
            path.unlink()
            all_kept = False
    if entry.files("files"):
        entry.example = ""
    entry.save("draft")
    return remarks, all_kept


def check(entry: Entry) -> Checked:
    """Read an entry's files under its options, and try its other options too."""
    try:
        options = options_of(entry)
        if not options.keys() & {"files", "demo", "example"}:
            raise SettingsError("Choose a file under --files.")
    except OmbrosError as error:
        return Checked(None, str(error))
    reading = tuple(
        (name, tuple(value) if isinstance(value, list) else value)
        for name, value in options.items()
        if name in review.READING
    )
    stamps = tuple(path.stat().st_mtime_ns for path in entry.folder.glob("inputs/*/*"))
    with ONE_READER:
        checked = _read(reading, stamps)
    problem = checked.problem or _refusal(entry, options)
    return Checked(checked.read, entry.without_paths(problem), checked.previews)


@lru_cache(maxsize=4)
def _read(options: tuple[tuple[str, Any], ...], stamps: tuple[int, ...]) -> Checked:
    """``stamps`` are the times of the files, so that a replaced one is read again."""
    given = dict(options)
    previews = tuple(review.previews(given.get("files", ()), given.get("encoding")))
    try:
        return Checked(review.review(given), "", previews)
    except OmbrosError as error:
        return Checked(None, str(error), previews)
    except Exception:  # The form must still open, or the file could never be taken out.
        logging.getLogger(__name__).exception("Reading failed")
        problem = "These files could not be read. The terminal that started the server shows why."
        return Checked(None, problem, previews)


def _refusal(entry: Entry, options: dict[str, Any]) -> str:
    kind = form.kind_of(entry.values)
    if kind == "compare" and "methods" not in options:
        return "Tick at least one of --methods."
    if "example" in options and "example" not in APPLIES[form.KINDS[kind][0]]:
        return "This example is for a forecast or a comparison. For a study, give --files."
    try:
        Settings.load(**options)
    except OmbrosError as error:
        return str(error)
    return ""
