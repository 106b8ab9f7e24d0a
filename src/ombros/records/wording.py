"""What was read, as the terminal, the web page and the report all say it."""

import datetime
from collections import Counter

import pandas as pd
import xarray as xr

from ombros import months
from ombros.formatting import amount
from ombros.records.dataset import axis_of, listed

_STALE_MONTHS = 6


def source_lines(dataset: xr.Dataset) -> list[str]:
    """One line for each file, or for each kind of file if there are many."""
    sources = listed(dataset, "sources")
    kinds = [", ".join(filter(None, (source["format"], source["units"]))) for source in sources]
    if len(sources) > 8:
        return [f"{count} files: {kind}" for kind, count in Counter(kinds).items()]
    return [f"{source['file']}: {kind}" for source, kind in zip(sources, kinds, strict=True)]


def predictor_lines(records: xr.Dataset) -> list[str]:
    """Each predictor's name, as ``--delay`` takes it, with its period and delay."""
    lines = []
    for series in records.get("predictors", ()):
        known = months.labels(axis_of(records)[series.notnull().values])
        period = f"{known[0]} to {known[-1]}" if len(known) else "no months in common"
        lines.append(
            f"Predictor '{series['predictor'].item()}': {period}, delay {series['delay'].item()}"
        )
    return lines


def overview(stations: pd.DataFrame, is_rain: bool) -> str:
    """The stations, period, gaps and mean annual total in one sentence."""
    known = stations[stations["months"] > 0]
    text = (
        f"{len(stations):,} station{'s' * (len(stations) != 1)}, {known['first'].min()} to "
        f"{known['last'].max()}: {stations['months'].sum():,} months with a value and "
        f"{stations['missing'].sum():,} missing"
    )
    if flagged := (stations["flagged"] != "").sum():
        text += f"; flagged values at {flagged} of them" if len(stations) > 1 else "; some flagged"
    annual = stations["annual"].dropna()
    if is_rain and len(annual):
        text += (
            f"; {' to '.join(dict.fromkeys(map(amount, (annual.min(), annual.max()))))} mm a year"
        )
    return f"{text}."


def staleness(origin: int) -> str:
    """A warning if the record ended long before today."""
    today = datetime.date.today()
    if today.year * 12 + today.month - 1 - origin <= _STALE_MONTHS:
        return ""
    return f"The record ends in {months.spoken(origin)}, so the forecast starts there, not today."


def station_table(stations: pd.DataFrame, is_rain: bool) -> pd.DataFrame:
    """The summary of each station, without the columns that are empty."""
    table = stations.assign(annual=stations["annual"].map(amount)).rename(
        columns={"annual": "mm a year" if is_rain else "mean"}
    )
    return table.loc[:, (table != "").any()].rename(
        columns=lambda name: name if name.startswith("mm") else name.capitalize()
    )
