"""The issues of an archive, read only while they are as they were filed."""

import datetime
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import xarray as xr

from ombros import months
from ombros.archive import seal
from ombros.disk import digest
from ombros.errors import RecordError, RunError
from ombros.results import migration
from ombros.settings import Settings
from ombros.version import FORMAT_VERSION

RECORD, OUTLOOK = "issue.json", "outlook.nc"
_NAME = re.compile(r"(\d{4}-(?:0[1-9]|1[0-2]))/issue-([1-9]\d*)")
_RECORDED = {"ombros", "origin", "issued", "variable", "settings", "inputs", "sha256"}
_FIRST_SEALED_FORMAT = 3


@dataclass(frozen=True, order=True)
class Issue:
    """One filed outlook. ``number`` counts the issues from its origin, from 1."""

    origin: int
    number: int
    folder: Path

    @cached_property
    def record(self) -> dict[str, Any]:
        """Its ``issue.json``, once every file has been found unchanged."""
        try:
            record = self._parsed_record()
            breach = self._breach(record)
        except OSError as error:
            raise self._damaged(f"{Path(error.filename or '').name}: {error.strerror}") from None
        if breach:
            raise self._damaged(breach)
        return record

    @property
    def issued(self) -> str:
        """When it was filed, in UTC, as ``2001-03-04T05:06:07Z``."""
        return self.record["issued"]

    @property
    def variable(self) -> str:
        return self.record["variable"]

    @property
    def settings(self) -> Settings:
        return Settings.from_toml(self.record["settings"])

    def outlook(self) -> xr.Dataset:
        """The arrays of `ombros.archive.outlook`, in today's layout whatever the issue's."""
        version = self.record["format_version"]
        stored = xr.load_dataset(self.folder / OUTLOOK, engine="netcdf4", decode_timedelta=False)
        return migration.current_issue(stored, version)

    def _parsed_record(self) -> dict[str, Any]:
        try:
            record = json.loads((self.folder / RECORD).read_text(encoding="utf-8"))
            if record["format_version"] > FORMAT_VERSION:
                raise RunError(f"{self.folder} is from a newer ombros: upgrade to open it.")
            datetime.datetime.fromisoformat(record["issued"])
            if record.keys() >= _RECORDED:
                return record
        except (ValueError, KeyError, TypeError):
            pass
        raise self._damaged(f"{RECORD} has changed")

    def _breach(self, record: dict[str, Any]) -> str | None:
        is_sealed = record["format_version"] >= _FIRST_SEALED_FORMAT
        if (is_sealed or (self.folder / seal.SEAL).exists()) and (
            found := seal.breach(self.folder)
        ):
            return found
        if digest(self.folder / OUTLOOK) != record["sha256"]:
            return f"{OUTLOOK} has changed"
        if record["origin"] != months.label(self.origin):
            return f"it is the outlook from {record['origin']}"
        return None

    def _damaged(self, cause: str) -> RecordError:
        return RecordError(
            f"The issue in {self.folder} is damaged, or was changed after it was filed ({cause}). "
            "Restore it from a copy, or move it out of the archive."
        )


def issues(archive: Path) -> list[Issue]:
    """Every issue, by origin and then in the order of filing. Anything else there is ignored."""
    found = ((_NAME.fullmatch(f"{p.parent.name}/{p.name}"), p) for p in archive.glob("*/issue-*"))
    return sorted(Issue(months.parse(name[1]), int(name[2]), path) for name, path in found if name)
