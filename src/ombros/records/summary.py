"""What was read, station by station, with the oddities that are worth a look."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import xarray as xr

from ombros import gaps, months
from ombros.records.dataset import axis_of, names_of, pieces, series_of
from ombros.records.readings import Flag

_SUSPECT_CODES = (99.9, 999.0, 999.9)
_PLAUSIBLE_ANNUAL_MM = (50, 8000)


def summarise(records: xr.Dataset, variable: str = "rain") -> pd.DataFrame:
    """Each station's period, months present and missing, flags, mean annual total and oddities.

    For a variable other than rain, ``annual`` is the mean of the twelve months.
    """
    axis, rows = axis_of(records), []
    for piece in pieces(records):
        for name, values, flags in zip(
            names_of(piece), piece[variable].values, piece["flags"].values, strict=True
        ):
            known = np.flatnonzero(~np.isnan(values))
            row = {"station": name, "first": "", "last": "", "months": len(known), "missing": 0}
            row |= {"flagged": "", "annual": np.nan, "oddities": "no values"}
            if known.size:
                years = months.by_year(np.r_[np.full(axis[0] % 12, np.nan), values])
                normal = gaps.mean(years, axis=0)
                oddities = _oddities(values, axis, years, normal) if variable == "rain" else ()
                row |= {
                    "first": months.label(axis[known[0]]),
                    "last": months.label(axis[known[-1]]),
                    "missing": known[-1] - known[0] + 1 - len(known),
                    "flagged": _flag_counts(flags[known]) if variable == "rain" else "",
                    "annual": normal.sum() if variable == "rain" else normal.mean(),
                    "oddities": "; ".join(oddities),
                }
            rows.append(row)
    return pd.DataFrame(rows)


def clean_tables(records: xr.Dataset) -> Iterator[pd.DataFrame]:
    """``station,date,rain`` and any other series, from each station's first value to its last."""
    for piece in pieces(records):
        series = {name: piece[name].values for name in series_of(records)}
        known = np.any([~np.isnan(values) for values in series.values()], axis=0)
        started = np.maximum.accumulate(known, axis=1)
        station, month = np.nonzero(
            started & np.maximum.accumulate(known[:, ::-1], axis=1)[:, ::-1]
        )
        keys = {
            "station": piece["station"].values[station],
            "date": months.labels(axis_of(piece))[month],
        }
        yield pd.DataFrame(keys | {name: values[station, month] for name, values in series.items()})


def _flag_counts(flags: np.ndarray) -> str:
    counts = (
        {str(flag.name): np.count_nonzero(flags & flag.value) for flag in Flag}
        if flags.any()
        else {}
    )
    return ", ".join(f"{n} {name.lower().replace('_', ' ')}" for name, n in counts.items() if n)


def _longest_run(holds: np.ndarray) -> slice:
    edges = np.flatnonzero(np.diff(np.r_[False, holds, False])).reshape(-1, 2)
    return slice(*edges[np.diff(edges).argmax()]) if edges.size else slice(0, 0)


def _oddities(
    values: np.ndarray, axis: np.ndarray, years: np.ndarray, normal: np.ndarray
) -> Iterator[str]:
    known = ~np.isnan(values)
    seen, usual = values[known], normal[axis % 12]
    if len(seen) >= 12 and np.ptp(seen) == 0:
        yield f"every month is {seen[0]:g} mm: a stuck gauge or a filler?"
        return
    zeros = _longest_run(values == 0)
    if len(axis[zeros]) >= 4 and usual[zeros].sum() > max(100, gaps.filled(normal).sum() / 3):
        yield (
            f"{len(axis[zeros])} months of zeros from {months.label(axis[zeros.start])}, when "
            f"{usual[zeros].sum():.0f} mm is normal: gaps written as 0?"
        )
    same = _longest_run((values[1:] == values[:-1]) & (values[1:] >= 5))
    if same.stop - same.start >= 3:
        yield (
            f"{values[same.start]:g} mm repeats {same.stop - same.start + 1} times from "
            f"{months.label(axis[same.start])}"
        )
    copied = np.flatnonzero(((years[1:] == years[:-1]) & (years[1:] > 0)).sum(axis=1) >= 9)
    if copied.size:
        yield f"{axis[0] // 12 + copied[0] + 1} repeats the year before"
    for code in _SUSPECT_CODES:
        if (count := np.count_nonzero(seen == code)) >= (3 if code < 100 else 2) + len(seen) // 500:
            yield f"{code:g} occurs {count} times: if it marks a gap, give --missing {code:g}"
    if len(seen) >= 36 and seen.max() > max(
        100, 4 * np.quantile(seen, 0.97), 1.5 * np.sort(seen)[-3]
    ):
        month = months.label(axis[np.nanargmax(values)])
        yield f"a spike of {seen.max():g} mm in {month}: if it is wrong, use --exclude"
    if normal.sum() < _PLAUSIBLE_ANNUAL_MM[0] or normal.sum() > _PLAUSIBLE_ANNUAL_MM[1]:
        yield f"{normal.sum():.0f} mm a year is rare: check --units"
    first = known.argmax()
    hole = _longest_run(~known & (np.arange(len(known)) > first))
    before, after = slice(hole.start), slice(hole.stop, None)
    if hole.stop - hole.start >= 36 and min(known[before].sum(), known[after].sum()) >= 36:
        levels = [
            gaps.ratio(values[side][known[side]].sum(), usual[side][known[side]].sum())
            for side in (before, after)
        ]
        if abs((change := float(gaps.ratio(levels[1], levels[0]))) - 1) > 0.25:
            yield (
                f"the level changes by {change - 1:+.0%} across the gap from "
                f"{months.label(axis[hole.start])}"
            )
