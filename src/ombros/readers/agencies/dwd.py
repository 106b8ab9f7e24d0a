"""Deutscher Wetterdienst monthly and daily station files (``produkt_*``)."""

import re
from dataclasses import replace

import numpy as np

from ombros.readers.agencies.tables import table_of
from ombros.readers.options import ReadOptions
from ombros.readers.readings import Contents
from ombros.readers.source import Source
from ombros.readers.tables.general import read_table
from ombros.readers.tables.table import NotATableError

_RAIN = ("MO_RR", "RSK", "RS")  # Monthly, and daily at climate and at rainfall stations.
_TEMPERATURES = {"MO_TT": "temp", "MO_TX": "tmax", "MO_TN": "tmin"}
_TEMPERATURES |= {"TMK": "temp", "TXK": "tmax", "TNK": "tmin"}
_NOT_SERIES = re.compile(r"QN.*|EOR|MESS_DATUM_ENDE")
_RECENT_MONTHS = 24  # A "recent" file covers the last 500 days or so.


def recognise(source: Source) -> bool:
    return bool(re.match(r"(?i)\s*stations_id\s*(;|[,\t]\s*mess_)", source.head[0]))


def read(source: Source, options: ReadOptions) -> Contents:
    rain = next((name for name in _RAIN if name in re.findall(r"\w+", source.head[0].upper())), "")
    if not rain:
        raise NotATableError(
            f"{source.label}: this DWD file has no monthly or daily rainfall ({', '.join(_RAIN)}). "
            "If another column holds it, name that with --rain-column."
        )
    table = table_of(source, options, rain)
    roles = {"STATIONS_ID": "station", "MESS_DATUM_BEGINN": "date", "MESS_DATUM": "date"}
    roles |= {rain: "rain", **_TEMPERATURES}
    columns = tuple(
        replace(column, given=roles.get(column.name.upper(), "weather"))
        for column in table.columns
        if not _NOT_SERIES.fullmatch(column.name.upper())
    )
    step = "monthly" if rain == "MO_RR" else "daily"
    contents = read_table(replace(table, columns=columns), options, format=f"DWD {step}", unit="mm")
    for part in contents.readings:  # A recent file gives way to the checked historical one.
        part.priority = int(np.ptp(part.timing.month) >= _RECENT_MONTHS)
    return contents
