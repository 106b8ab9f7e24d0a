"""Agency formats, recognised by content. Each module offers ``recognise`` and ``read``."""

from dataclasses import replace
from types import ModuleType

from ombros.readers.agencies import (
    bom,
    climate_explorer,
    climpact,
    dwd,
    ghcn_daily,
    ghcn_monthly,
    knmi,
    met_office,
    noaa_csv,
    power,
    swat,
)
from ombros.readers.options import ReadOptions
from ombros.readers.readings import Contents
from ombros.readers.source import Source
from ombros.readers.tables.sheets import as_csv
from ombros.readers.tables.table import NotATableError, Table

AGENCIES = (
    ghcn_daily,
    ghcn_monthly,
    noaa_csv,
    met_office,
    bom,
    dwd,
    knmi,
    power,
    swat,
    climate_explorer,
)
_TAKING_WHERE = (noaa_csv, bom, dwd, knmi, power)
_MOST_TITLE_LINES = 10
_PROBED_ROWS, _PROBED_COLUMNS, _PROBED_CHARACTERS = 60, 40, 200_000


def _below(text: str, lines: int) -> str:
    """The text with its first lines emptied, so that the others keep their numbers."""
    return "\n" * lines + text.split("\n", lines)[-1]


def _recognised(source: Source, opening: str) -> tuple[ModuleType, int] | None:
    """The agency whose file starts like this, and the lines of title that someone put above it."""
    for title in range(min(_MOST_TITLE_LINES, opening.rstrip().count("\n")) + 1):
        probe = source.rewritten(_below(opening, title))
        # Climpact's rows are bare numbers. Under a header they are whatever that says.
        for agency in (*AGENCIES, *[climpact][title:]) if probe.head else ():
            if agency.recognise(probe):
                return agency, title
    return None


def _read(
    agency: ModuleType, title: int, source: Source, text: str, options: ReadOptions
) -> Contents | None:
    """The file in its own format, or None if the user's choice of columns is the only way in."""
    has_choice = bool(options.columns or options.rain_column)
    if agency is climpact and options.columns:
        return None
    own = replace(options, columns=(), rain_column=None, wide=False)
    try:
        contents: Contents = agency.read(source.rewritten(_below(text, title)), own)
    except NotATableError:
        if has_choice:
            return None
        raise
    if title:
        contents.notes.append(f"{source.label}: the agency's file starts at line {title + 1}.")
    ignored = ["--columns and --rain-column"] * has_choice
    ignored += ["--where"] * (bool(options.where) and agency not in _TAKING_WHERE)
    contents.notes += [f"{source.label} has a fixed format, so it ignores {o}." for o in ignored]
    return contents


def read_agency(source: Source, options: ReadOptions) -> Contents | None:
    """The contents of a text file in an agency's format, or None for any other."""
    found = None if source.is_workbook else _recognised(source, source.text[:_PROBED_CHARACTERS])
    return _read(*found, source, source.text, options) if found else None


def read_resaved(source: Source, raw: Table, options: ReadOptions) -> Contents | None:
    """The same for an agency's CSV that a spreadsheet or pandas holds in another form.

    As a general table it would lose its units and flags.
    """
    if raw.separator in (",", " "):
        return None
    probe = replace(raw, columns=raw.columns[:_PROBED_COLUMNS]).take(slice(_PROBED_ROWS))
    found = _recognised(source, as_csv(probe))
    return _read(*found, source, as_csv(raw), options) if found else None
