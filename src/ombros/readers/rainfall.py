"""From the user's rainfall files and objects to records: the one way in for every format."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import xarray as xr

from ombros.errors import RecordError, SettingsError
from ombros.readers import agencies, assembly, headings
from ombros.readers.identity import is_update
from ombros.readers.netcdf import choosing, gauges, opening
from ombros.readers.netcdf.quantity import OBJECT_LABEL, quantities, reading
from ombros.readers.options import ReadOptions
from ombros.readers.readings import Contents
from ombros.readers.source import OTHER_ENCODINGS, Source, sources
from ombros.readers.tables import choices, sheets
from ombros.readers.tables.general import read_table
from ombros.readers.tables.other_series import variable_name
from ombros.readers.tables.table import NotATableError, Table, as_text, option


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
class _Found:
    """The contents of one file, sheet or object, with the ``table`` if it was a general one."""

    source: Source | str
    contents: Contents
    table: Table | None = None


@dataclass
class _Gathered:
    """What the files hold. Sheets of notes, and stray files in a folder, are set aside."""

    options: ReadOptions
    found: list[_Found] = field(default_factory=list)
    skipped: list[NotATableError] = field(default_factory=list)
    rainless: list[NotATableError] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)

    def add_frame(self, frame: Any) -> None:
        table, name = sheets.frame_table(frame), type(frame).__name__
        if agency := agencies.read_resaved(Source(table.label, b""), table, self.options):
            self.found.append(_Found(name, agency))
        else:
            table = choices.with_roles(table, choices.assigned(self.options))
            self.found.append(_Found(name, read_table(table, self.options), table))

    def add_tables(self, source: Source) -> None:
        errors: list[NotATableError] = []
        try:
            found = list(self._tables(source, errors))
            if source.named and not found:
                raise _likeliest(errors)
        except RecordError as error:
            raise type(error)(f"{error} {_doubtful_encoding(source)}".strip()) from None
        self.found += found
        self.skipped += errors

    def add_array(self, item: Source | xr.Dataset | xr.DataArray, open_files: ExitStack) -> None:
        # Beside tables, --units may be meant for them alone.
        alone = all(part.is_array for one in self.found for part in one.contents.readings)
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
        self.found += [_Found(source, content) for content in contents]
        if not any(content.rain for content in contents):
            self.rainless.append(choosing.not_found(found, label, self.options))

    def assembled(self, *, claimed: bool) -> Rainfall:
        options = self.options
        self._weigh_evidence()
        contents = [one.contents for one in self.found]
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
        notes += _unmatched(contents, options) if held else []
        notes += filter(None, (_doubtful_encoding(one.source) for one in self.found))
        credits = [
            credit(one.source, one.contents.format, one.contents.units, one.contents.taken)
            for one in self.found
        ]
        return Rainfall(records, list(dict.fromkeys(notes)), credits)

    def _weigh_evidence(self) -> None:
        """Where one table says that it holds a variable, those that say nothing do not."""
        stated = [one for one in self.found if one.contents.is_stated and one.contents.readings]
        wanted = variable_name(self.options.variable)
        has_wanted = any(p.variable == wanted for one in stated for p in one.contents.readings)
        for silent in [one for one in self.found if not one.contents.is_stated]:
            if refusal := _outranked(silent, stated, self.options):
                self.found = [one for one in self.found if one is not silent]
                self.skipped.append(refusal)
            elif (
                wanted != "rain" and has_wanted and silent.table and not is_update(silent.contents)
            ):
                silent.contents = read_table(silent.table, replace(self.options, variable="rain"))

    def _tables(self, source: Source, errors: list[NotATableError]) -> Iterator[_Found]:
        options = self.options
        try:
            if (agency := agencies.read_agency(source, options)) is not None:
                yield _Found(source, agency)
                return
            if options.sheet and source.is_workbook:
                self.sheets += sheets.sheet_names(source)
            raw_tables = sheets.sheets(source, options.sheet)
        except NotATableError as error:
            errors.append(error)
            return
        for raw in raw_tables:
            try:
                if agency := agencies.read_resaved(source, raw, options):
                    yield _Found(source, agency)
                else:
                    table = choices.headed(raw, options)
                    yield _Found(source, read_table(table, options), table)
            except NotATableError as error:
                errors.append(error)


def _outranked(silent: _Found, stated: list[_Found], options: ReadOptions) -> NotATableError | None:
    """Why a silent sheet, or a folder's file, is not read: one beside it names the variable."""
    source, contents = silent.source, silent.contents
    if not isinstance(source, Source) or is_update(contents):
        return None
    variable = contents.readings[0].variable
    rivals = [one for one in stated if one.contents.readings[0].variable == variable]
    if source.is_workbook and not options.sheet and any(one.source is source for one in rivals):
        rivals, remedy = [one for one in rivals if one.source is source], "every sheet with --sheet"
    else:
        rivals, remedy = (
            [one for one in rivals if _is_named_after(one, variable)],
            "the file itself",
        )
        if source.named or contents.named:
            return None
    names = {name for one in rivals for name in one.contents.names}
    held = {month for one in rivals for month in one.contents.valued_months}
    if not rivals or (names >= set(contents.names) and held.isdisjoint(contents.valued_months)):
        return None  # It only adds months to the same stations.
    return NotATableError(
        f"{contents.readings[0].label}: nothing says that it holds {headings.spoken(variable)}, "
        f"unlike {rivals[0].contents.readings[0].label}. If it does, say so in a title line, or "
        f"name {remedy}."
    )


def _is_named_after(found: _Found, variable: str) -> bool:
    """Whether a file of a folder has the variable's name, so that its others may have theirs."""
    source = found.source
    is_listed = isinstance(source, Source) and not source.named and not found.contents.named
    return is_listed and headings.names(found.contents.names[0], variable)


def _unmatched(contents: list[Contents], options: ReadOptions) -> list[str]:
    """Notes on the values of ``--where`` and ``--missing`` that did nothing."""
    matched = {value for content in contents for value in content.matched}
    unused = [option("--where", item) for item in options.where if item not in matched]
    if not any(part.is_array for content in contents for part in content.readings):
        codes = [code for code in options.missing if code not in matched]
        unused += [option("--missing", as_text(code)) for code in codes]
    return [
        f"{given} matches nothing in the records' files. Check its spelling." for given in unused
    ]


def _doubtful_encoding(source: Source | str) -> str:
    """A sentence on text that was not Unicode. No content tells one code page from another."""
    if not isinstance(source, Source) or source.encoding or "1252" not in source.decoded_as:
        return ""
    return (
        f"{source.label} was read as Western European text. If its words look wrong, give "
        f"{OTHER_ENCODINGS}."
    )


def _likeliest(errors: list[NotATableError]) -> NotATableError:
    """Of the reasons why nothing was read, one about a table outranks one about a page of notes."""
    return next((error for error in errors if " --" in str(error)), errors[0])
