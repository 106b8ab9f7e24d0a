"""From the user's rainfall files and objects to records: the one way in for every format."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import xarray as xr

from ombros.errors import SettingsError
from ombros.readers import agencies, assembly
from ombros.readers.netcdf import choosing, gauges, opening
from ombros.readers.netcdf.quantity import OBJECT_LABEL, quantities, reading
from ombros.readers.options import ReadOptions
from ombros.readers.readings import Contents
from ombros.readers.source import Source, sources
from ombros.readers.tables import choices, sheets
from ombros.readers.tables.general import read_table
from ombros.readers.tables.other_series import variable_name
from ombros.readers.tables.table import NotATableError


@dataclass
class Rainfall:
    """The records, or None if every file was claimed, with their notes and credits."""

    records: xr.Dataset | None = None
    notes: list[str] = field(default_factory=list)
    sources: list[dict[str, str]] = field(default_factory=list)


def read_rainfall(
    options: ReadOptions,
    objects: Iterable[Any] = (),
    *,
    side_files: Collection[Path] = (),
    claim: Callable[[Source], bool] = lambda source: False,
) -> Rainfall:
    """Read ``options.files`` and any pandas or xarray objects as one network.

    Parameters
    ----------
    objects
        DataFrames, Series, Datasets and DataArrays that hold rainfall.
    side_files
        Files with another job, such as the locations. A folder that holds them skips them.
    claim
        Sees each file first, and returns True for one that it reads itself.
    """
    gathered, side = _Gathered(options), {path.resolve() for path in side_files}
    arrayed: list[Source | xr.Dataset | xr.DataArray] = []
    claimed = False
    for item in objects:
        if isinstance(item, xr.Dataset | xr.DataArray):
            arrayed.append(item)
        else:
            gathered.add_frame(item)
    for source in sources(options.files, options.encoding):
        if not source.named and Path(source.label).resolve() in side:
            continue
        if claim(source):
            claimed = True
        elif opening.is_gridded(source):
            arrayed.append(source)
        else:
            gathered.add_tables(source)
    with ExitStack() as open_files:
        for item in arrayed:
            gathered.add_array(item, open_files)
        return gathered.assembled(claimed=claimed)


def credit(source: Source | str, format: str, units: str = "", taken: str = "") -> dict[str, str]:
    """An entry of the records' ``sources``, for a file that has been read.

    ``taken`` says what was read, such as "sheet 'Data', column 'RR'". ``encoding`` is empty for
    UTF-8 and for files that are not text.
    """
    file = None if isinstance(source, str) else source
    return {
        "file": file.name if file else str(source),
        "format": format,
        "units": units,
        "taken": taken,
        "encoding": file.decoded_as if file else "",
        "sha256": file.sha256() if file else "",
    }


@dataclass
class _Gathered:
    """What the files hold. Sheets of notes, and stray files in a folder, are set aside."""

    options: ReadOptions
    contents: list[Contents] = field(default_factory=list)
    sources: list[dict[str, str]] = field(default_factory=list)
    skipped: list[NotATableError] = field(default_factory=list)
    rainless: list[NotATableError] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)

    def add_frame(self, frame: Any) -> None:
        table = sheets.frame_table(frame)
        content = agencies.read_resaved(Source(table.label, b""), table, self.options)
        if content is None:
            table = choices.with_roles(table, choices.assigned(self.options))
            content = read_table(choices.where(table, self.options), self.options)
        self._add(type(frame).__name__, content)

    def add_tables(self, source: Source) -> None:
        errors: list[NotATableError] = []
        found = list(self._tables(source, errors))
        if source.named and not found:
            raise _likeliest(errors)
        self.skipped += errors
        for content in found:
            self._add(source, content)

    def add_array(self, item: Source | xr.Dataset | xr.DataArray, open_files: ExitStack) -> None:
        # Beside tables, --units may be meant for them alone.
        alone = all(part.is_array for content in self.contents for part in content.readings)
        source = item if isinstance(item, Source) else type(item).__name__
        label = item.label if isinstance(item, Source) else OBJECT_LABEL
        try:
            with reading(label):
                if isinstance(item, Source):
                    found = opening.kept_open(item, open_files)
                else:
                    found = quantities(item, label, "CF arrays", unnamed=self.options.variable)
                contents = gauges.contents_of(found, label, self.options, alone=alone)
        except NotATableError as error:
            if not isinstance(item, Source) or item.named:
                raise
            self.skipped.append(error)
            return
        for content in contents:
            self._add(source, content)
        if not any(content.rain for content in contents):
            self.rainless.append(choosing.not_found(found, label, self.options))

    def assembled(self, *, claimed: bool) -> Rainfall:
        options, contents = self.options, self.contents
        for name in options.sheet:
            if sheets.find_sheet(self.sheets, name) is None:
                listed = ", ".join(self.sheets) or "none, since no file is a workbook"
                raise SettingsError(f"--sheet {name}: no such sheet. The sheets are: {listed}.")
        held = {part.variable for content in contents for part in content.readings}
        wanted = held & {"rain", variable_name(options.variable)}
        if not wanted and not claimed and (self.skipped or self.rainless or not held):
            errors = self.rainless + self.skipped
            raise (
                _likeliest(errors)
                if errors
                else SettingsError("Name a rainfall file, or try --demo.")
            )
        notes = [f"Skipped {error}" for error in self.skipped]
        notes += [note for content in contents for note in content.notes]
        records = assembly.assemble(contents, options, notes) if held else None
        return Rainfall(records, list(dict.fromkeys(notes)), self.sources)

    def _add(self, source: Source | str, content: Contents) -> None:
        self.contents.append(content)
        self.sources.append(credit(source, content.format, content.units, content.taken))

    def _tables(self, source: Source, errors: list[NotATableError]) -> Iterator[Contents]:
        options = self.options
        try:
            if (agency := agencies.read_agency(source, options)) is not None:
                yield agency
                return
            if options.sheet and source.is_workbook:
                self.sheets += sheets.sheet_names(source)
            raw_tables = sheets.sheets(source, options.sheet)
        except NotATableError as error:
            errors.append(error)
            return
        for raw in raw_tables:
            try:
                agency = agencies.read_resaved(source, raw, options)
                yield agency or read_table(
                    choices.where(choices.headed(raw, options), options), options
                )
            except NotATableError as error:
                errors.append(error)


def _likeliest(errors: list[NotATableError]) -> NotATableError:
    """Of the reasons why nothing was read, one about a table outranks one about a page of notes."""
    return next((error for error in errors if " --" in str(error)), errors[0])
