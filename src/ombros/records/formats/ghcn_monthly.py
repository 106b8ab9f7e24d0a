"""NOAA GHCN-Monthly precipitation, versions 4 and 2, in tenths of a millimetre."""

import csv
import re

import numpy as np

from ombros.errors import RecordError
from ombros.records.general import read_table
from ombros.records.readings import Contents, Flag
from ombros.records.source import Source
from ombros.records.table import Table
from ombros.settings import Settings

_VERSION_4 = re.compile(
    r"[A-Z]{2}[\w-]{9},.*, *-?[\d.]+, *-?[\d.]+, *-?[\d.]+,\d{6}, *-?\d+,.?,.?,.?,"
)
_VERSION_2 = re.compile(r"\d{16}([ \d-]{4}\d){12}\s*")


def recognise(source: Source) -> bool:
    return bool(_VERSION_4.match(source.head[0]) or _VERSION_2.fullmatch(source.head[0]))


def read(source: Source, settings: Settings) -> Contents:
    lines = [
        (number, line) for number, line in enumerate(source.text.split("\n"), 1) if line.strip()
    ]
    pattern = _VERSION_4 if _VERSION_4.match(source.head[0]) else _VERSION_2
    for number, line in lines:
        if not pattern.match(line):
            raise RecordError(f"{source.label}, line {number} is truncated or not GHCN-Monthly.")
    if pattern is _VERSION_2:
        header = ["station", "date", "rain", "flag"]
        rows = [
            (
                number,
                [
                    line[:12],
                    f"{line[12:16]}-{m + 1:02d}",
                    line[16 + 5 * m : 21 + 5 * m].replace("-8888", "T"),
                    "",
                ],
            )
            for number, line in lines
            for m in range(12)
        ]
    else:
        header = ["station", "lat", "lon", "elevation", "date", "rain", "flag", "quality"]
        split = (
            (number, next(csv.reader([line], skipinitialspace=True))) for number, line in lines
        )
        rows = [(n, [c[0], *c[2:6], "T" if c[6] == "-1" else c[6], *c[7:9]]) for n, c in split]
    table = Table.of(source.label, source.stem, header, rows)
    contents = read_table(table, settings, format="NOAA GHCN-Monthly", unit="tenths of mm")
    rain = contents.rain[0]
    rain.mark(Flag.DAYS_MISSING, np.isin(table["flag"].map(str, object)[rain.rows], list("ABCDE")))
    if (quality := table.get("quality")) is not None and quality.distinct:
        rain.values[~quality.blank[rain.rows]] = np.nan
        contents.notes.append(
            f"{source.label}: {(~quality.blank).sum()} months failed NOAA's quality checks "
            f"(flag {', '.join(quality.distinct)}), and count as missing."
        )
    return contents
