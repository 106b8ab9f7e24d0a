"""NASA POWER: gridded model data for a point or a region, monthly or daily."""

import json
import re
from dataclasses import replace

from ombros.errors import RecordError
from ombros.readers import units
from ombros.readers.agencies.tables import table_of
from ombros.readers.options import ReadOptions
from ombros.readers.readings import Contents, Readings
from ombros.readers.source import Source
from ombros.readers.tables.general import read_table
from ombros.readers.tables.table import Column, Table

_RAIN = ("PRECTOTCORR_SUM", "PRECTOTCORR", "PRECTOT", "IMERG_PRECTOT")  # The first found is used.
_DAILY_COLUMNS = {"station": "station", "lat": "LAT", "lon": "LON"}
_DAILY_COLUMNS |= {"year": "YEAR", "month": "MO", "day": "DY", "day of year": "DOY", "hour": "HR"}
_TEMPERATURES = {"T2M": "temp", "T2M_MAX": "tmax", "T2M_MIN": "tmin"}
_JSON = re.compile(r'NASA/POWER|"properties":\s*\{\s*"parameter"')
_HEADERS = ({"PARAMETER", "YEAR", "JAN"}, {"YEAR", "DOY"}, {"YEAR", "MO", "DY"})
_RAIN_NAME = re.compile(rf"\b({'|'.join(_RAIN)})\b", re.IGNORECASE)
_FORMAT = "NASA POWER (gridded model data, not a gauge)"


def recognise(source: Source) -> bool:
    is_json = source.head[0].startswith("{") and bool(_JSON.search(source.text))
    # People often delete the header to open the table, and with it the unit.
    words = set(re.findall(r"\w+", source.head[0][:2000].upper()))
    is_bare = any(map(words.issuperset, _HEADERS)) and bool(_RAIN_NAME.search(source.text))
    return is_json or is_bare or "-BEGIN HEADER-" in source.head[0]


def read(source: Source, options: ReadOptions) -> Contents:
    if source.head[0].startswith("{"):
        return _from_json(source, options)
    header = source.text.rpartition("-END HEADER-")[0]
    if "climatolog" in header.lower():
        raise RecordError(f"{source.label} is a climatology, not a series. Order monthly data.")
    table = table_of(source, options, "YEAR")
    columns = tuple(replace(column, name=column.name.upper()) for column in table.columns)
    table = _with_cell_names(replace(table, columns=columns))
    if fill := re.search(r"missing.*?(-\d+)", header):
        options = replace(options, missing=(*options.missing, float(fill[1])))
    stated = dict(re.findall(r"^(\w+) .*\((.*)\)[ ,]*$", header, re.MULTILINE))
    usual = "mm/day" if table.get("HR") is None else options.units or "mm/hour or mm/day"
    parameter = table.get("PARAMETER")
    offered = (
        parameter.distinct if parameter is not None else [column.name for column in table.columns]
    )
    found = [
        _parameter(table, name, "mm" if name.endswith("_SUM") else stated.get(name, usual), options)
        for name in _RAIN
        if name in offered
    ]
    if not found:
        raise RecordError(f"{source.label} has no rainfall. Order PRECTOTCORR or PRECTOTCORR_SUM.")
    contents = found[0]
    if {"PRECTOTCORR_SUM", "PRECTOTCORR"} <= set(offered):
        total, rate = (_total(one.rain[0]) for one in found[:2])
        if abs(total - rate) > 0.02 * total:
            raise RecordError(
                f"{source.label}: PRECTOTCORR_SUM adds up to {total:.0f} mm, but PRECTOTCORR to "
                f"{rate:.0f} mm. Download the file again, with just one of them."
            )
    if place := re.search(r"(?i)latitude +(-?[\d.]+) +longitude +(-?[\d.]+)", header):
        contents.place(float(place[1]), float(place[2]))
    return contents


def _total(rain: Readings) -> float:
    amounts = (rain.unit or units.ASSUMED).to_mm(rain.values, rain.timing.days)
    return float(amounts[amounts > 0].sum())


def _from_json(source: Source, options: ReadOptions) -> Contents:
    try:
        reply = json.loads(source.text)
        series = reply["properties"]["parameter"]
        name = next(name for name in _RAIN if name in series)
        unit = "mm" if name.endswith("_SUM") else reply["parameters"][name]["units"]
        fill, (lon, lat, *_) = reply["header"]["fill_value"], reply["geometry"]["coordinates"]
    except (ValueError, LookupError, TypeError, StopIteration):
        raise RecordError(
            f"{source.label} is not a whole POWER point series with rainfall. Download it as CSV."
        ) from None
    # Month 13 is the year's value.
    dated = [
        [date, None if value == fill else value]
        for date, value in series[name].items()
        if date[4:] != "13"
    ]
    table = Table.of(source.label, source.stem, ["date", "rain"], enumerate(dated, 1))
    contents = read_table(table, options, format=_FORMAT, unit=unit)
    contents.place(lat, lon)
    return contents


def _parameter(table: Table, name: str, unit: str, options: ReadOptions) -> Contents:
    units.require(unit, table.label)
    if table.get("PARAMETER") is None:
        kept = table.keep(**_DAILY_COLUMNS, rain=name)
        used = (*_DAILY_COLUMNS.values(), *_RAIN)
        rest = [
            replace(column, given=_TEMPERATURES.get(column.name, "weather"))
            for column in table.columns
            if column.name not in used
        ]
        kept = replace(kept, columns=(*kept.columns, *rest))
    else:
        rows = table.take(table["PARAMETER"].map(name.__eq__, bool))
        kept = replace(
            rows, columns=tuple(c for c in rows.columns if c.name not in ("PARAMETER", "ANN"))
        )
    return replace(read_table(kept, options, format=_FORMAT, unit=unit), taken=f"parameter {name}")


def _with_cell_names(table: Table) -> Table:
    if table.get("LAT") is None:
        return table
    names = "lat " + table["LAT"].map(str, object) + " lon " + table["LON"].map(str, object)
    station = Column.of(table.label, "station", names, table["LAT"].lines)
    return replace(table, columns=(station, *table.columns))
