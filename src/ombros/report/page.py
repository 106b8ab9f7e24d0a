"""The parts of a report, which one template lays out for every kind of run."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from ombros.formatting import number
from ombros.report.figures import Chart
from ombros.results import Results

MOST_ROWS = 1500


@dataclass(frozen=True)
class Table:
    """Cells ready to show. ``file`` is the CSV that holds it in full."""

    caption: str
    frame: pd.DataFrame
    file: str = ""
    folded: bool = False

    @property
    def numeric(self) -> list[bool]:
        shaped = r"[-+−]?[\d.,]+%?( (to|±) [-+−]?[\d.,]+%?)?|"
        return [
            bool(self.frame[name].astype(str).str.fullmatch(shaped).all()) and name != "Station"
            for name in self.frame
        ]

    @property
    def rows(self) -> list[list[Any]]:
        return self.frame.head(MOST_ROWS).to_numpy().tolist()


@dataclass(frozen=True)
class Section:
    """A heading, then paragraphs, charts and tables. Charts are drawn from ``source``."""

    title: str
    text: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    source: Results | None = None


@dataclass(frozen=True)
class Verdict:
    """The box at the top. A ``tone`` of "better" or "worse" colours it."""

    tone: str
    headline: str
    text: str

    def __str__(self) -> str:
        return f"{self.headline} {self.text}"


@dataclass(frozen=True)
class Card:
    """One month's outlook."""

    heading: str
    figure: str
    text: str

    def __str__(self) -> str:
        return f"{self.heading}: {self.figure} {self.text}"


@dataclass(frozen=True)
class Opening:
    """A run's findings, as the first screen, the terminal and a notebook give them."""

    verdict: Verdict
    cards: list[Card] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Page:
    """The rest of a report. ``stations`` are shown one at a time, between the other sections."""

    before: list[Section]
    stations: list[Section] = field(default_factory=list)
    after: list[Section] = field(default_factory=list)


def _digits(values: pd.Series) -> int:
    if (values.dropna() % 1 == 0).all():
        return 0
    return 1 if values.abs().median() >= 100 else 2


def shown(frame: pd.DataFrame, *dropped: str) -> pd.DataFrame:
    """A stored table with readable headings and numbers."""
    acronyms = {"mae", "rmse", "nse", "pbias", "rsr", "r2", "msss", "kmo", "crpss", "rpss", "roc"}
    columns = {}
    for name, values in frame.drop(columns=list(dropped), errors="ignore").items():
        words = [word.upper() if word in acronyms else word for word in str(name).split("_")]
        heading = " ".join(words)[:1].upper() + " ".join(words)[1:]
        if pd.api.types.is_bool_dtype(values):
            columns[heading] = values.map({True: "yes", False: ""})
        elif pd.api.types.is_float_dtype(values):
            columns[heading] = values.map(partial(number, digits=_digits(values)))
        else:
            columns[heading] = values
    return pd.DataFrame(columns)
