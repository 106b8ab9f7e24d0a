"""Cells, with the line that each came from.

A column keeps each distinct cell once, so a million rows cost only a few thousand parses. The
numbers and dates of a workbook or a DataFrame stay as they are, and are never parsed.
"""

import datetime
import re
import shlex
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ombros.errors import RecordError


class NotATableError(RecordError):
    """A file or sheet holds no rainfall at all, as opposed to faulty rows.

    Beside others that do, it is skipped with a note.
    """


_NUMBER = re.compile(r"[-+]?[\d.,٫]*\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
_NUMERIC_TYPES = (float, int, np.float64, np.int64)
_SHOWN_HEADINGS = 30


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def option(flag: str, value: str) -> str:
    """An option as it can be pasted into any shell.

    >>> option("--missing", "S/D"), option("--sheet", "Rain 1"), option("--missing", "-x")
    ('--missing S/D', '--sheet "Rain 1"', '--missing=-x')
    """
    quoted = shlex.quote(value)
    if quoted != value and not re.search(r"[\"$`!\\]", value):
        quoted = f'"{value}"'  # Windows knows no single quotes.
    return f"{flag}{'=' if value.startswith('-') else ' '}{quoted}"


def listed(names: Sequence[str], most: int = 12) -> str:
    """Some names in a message, with the number of those that are left out."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def fold(text: str) -> str:
    """Words in lower case without accents or punctuation, for matching names.

    >>> fold("Précip_Total (mm)"), fold("StationName")
    ('precip total mm', 'station name')
    """
    spaced = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID)", " ", text))
    bare = "".join(character for character in spaced if not unicodedata.combining(character))
    bare = bare.replace("ي", "ی").replace("ك", "ک")  # Windows-1256 has only the Arabic forms.
    return " ".join(re.findall(r"[^\W_]+", bare.casefold()))


def station_name(text: str) -> str:
    """A name on one line, without the apostrophe that keeps it from being a formula."""
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", text))
    return re.sub(r"^'(?=[=+@-])", "", " ".join(printable.split()))


def as_text(cell: Any) -> str:
    """A cell as a heading, a name or a message shows it."""
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0")
    if isinstance(cell, np.datetime64):
        cell = cell.astype("datetime64[s]").item()
    if isinstance(cell, datetime.datetime) and (cell.hour or cell.minute):
        return f"{as_text(cell.date())} {cell.hour:02d}:{cell.minute:02d}"
    if isinstance(cell, datetime.date):
        return f"{cell.year:04d}-{cell.month:02d}-{cell.day:02d}"
    return str(cell).strip()


@dataclass(frozen=True)
class Distinct:
    """The different cells of a column. Each array has one more item, for the blank cell."""

    cells: np.ndarray

    @cached_property
    def is_text(self) -> bool:
        return self.cells.dtype.kind == "O" and pd.api.types.infer_dtype(self.cells) == "string"

    @cached_property
    def texts(self) -> np.ndarray:
        listed = self.cells.tolist() if self.cells.dtype.kind == "O" else self.cells
        return np.array(
            [*(c.strip() if type(c) is str else as_text(c) for c in listed), ""], object
        )

    @cached_property
    def numbers(self) -> np.ndarray:
        """The cells that are stored as numbers. Text is NaN, however it reads."""
        if self.is_text:
            return np.full(len(self.cells) + 1, np.nan)
        if self.cells.dtype.kind in "fiu":
            exact = self.cells.astype(str) if self.cells.dtype == np.float32 else self.cells
            return np.append(exact.astype(float), np.nan)
        cells = self.cells.tolist() if self.cells.dtype.kind == "O" else [None] * len(self.cells)
        return np.array([*(c if type(c) in _NUMERIC_TYPES else np.nan for c in cells), np.nan])

    @cached_property
    def written(self) -> np.ndarray:
        """As ``texts``, but empty where the cell is stored as a number."""
        if self.cells.dtype.kind in "fiu":
            return np.full(len(self.cells) + 1, "", object)
        is_text = np.isnan(self.numbers[:-1])
        if is_text.all():
            return self.texts
        texts = np.full(len(self.numbers), "", object)
        texts[:-1][is_text] = Distinct(self.cells[is_text]).texts[:-1]
        return texts

    @cached_property
    def blank(self) -> np.ndarray:
        if self.cells.dtype.kind == "M":
            return np.arange(len(self.cells) + 1) == len(self.cells)
        return (self.written == "") & np.isnan(self.numbers)


@dataclass(frozen=True)
class Column:
    """``texts[codes]`` are the cells, and ``lines`` their line numbers.

    Attributes
    ----------
    headings
        For a column that was gathered from several, the heading above each cell.
    given
        What it holds, if ``--columns`` or a format says so. Otherwise its name decides.
    position
        Its place in the file, from 1, as options count it.
    """

    label: str
    name: str
    store: Distinct
    codes: np.ndarray
    lines: np.ndarray
    headings: np.ndarray | None = None
    given: str | None = None
    position: int = 0

    @classmethod
    def of(cls, label: str, name: str, cells: Any, lines: np.ndarray, position: int = 0) -> Self:
        if isinstance(cells.dtype, pd.CategoricalDtype):
            codes, distinct = cells.cat.codes.to_numpy(), cells.cat.categories
        else:
            codes, distinct = pd.factorize(cells)
        if isinstance(distinct, pd.DatetimeIndex):
            distinct = distinct.tz_localize(None)
        codes = codes.astype(np.int32)
        codes[codes < 0] = len(distinct)
        return cls(label, name, Distinct(np.asarray(distinct)), codes, lines, position=position)

    def __getitem__(self, row: int) -> str:
        code, cells = self.codes[row], self.store.cells
        return as_text(cells[code]) if code < len(cells) else ""

    @property
    def texts(self) -> np.ndarray:
        return self.store.texts

    @property
    def blank(self) -> np.ndarray:
        return self.store.blank[self.codes]

    @property
    def _used(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.store.cells) + 1) > 0

    @property
    def distinct(self) -> list[str]:
        """The texts in use, without the blank."""
        if 20 * len(self.codes) < len(self.store.cells):
            return list(dict.fromkeys(filter(None, self.cells_as_text())))
        return list(dict.fromkeys(self.texts[self._used & ~self.store.blank]))

    @property
    def has_numbers(self) -> bool:
        if is_number(self[0]):
            return True
        used = self._used
        stored = not np.isnan(self.store.numbers[used]).all()
        return stored or any(map(is_number, self.store.written[used]))

    def map(self, function: Callable[[str], Any], dtype: Any = float) -> np.ndarray:
        """The function's value for each cell."""
        used = self._used
        values = np.array([function(text) for text in self.texts[used]], dtype)
        return values[(used.cumsum() - 1)[self.codes]]

    def cells_as_text(self) -> Sequence[str]:
        if len(self.codes) < len(self.store.cells):
            return [self[row] for row in range(len(self.codes))]
        return self.texts[self.codes].tolist()

    def rewritten(self, function: Callable[[str], str]) -> Self:
        """The column with each cell's text changed."""
        codes, cells = pd.factorize(np.array(list(map(function, self.texts[:-1])), object))
        return replace(self, store=Distinct(cells), codes=np.append(codes, len(cells))[self.codes])

    def emptied(self, rows: np.ndarray) -> Self:
        """The column with some cells blank."""
        return replace(self, codes=np.where(rows, len(self.store.cells), self.codes))

    def take(self, rows: Any, lines: np.ndarray | None = None) -> Self:
        """Some of the cells. A table passes their ``lines``, so that its columns share them."""
        return replace(
            self,
            codes=self.codes[rows],
            lines=self.lines[rows] if lines is None else lines,
            headings=None if self.headings is None else self.headings[rows],
        )

    def filled_down(self) -> Self:
        """Undo merged cells, where a name or year is written once at the top of its block."""
        blank = self.blank
        if not blank.any() or blank[0]:
            return self
        written, lines = self.codes[~blank], self.lines[~blank]
        if ((written[1:] == written[:-1]) & (lines[1:] > lines[:-1])).any():
            return self
        return replace(self, codes=written[(~blank).cumsum() - 1])

    def where(self, row: int) -> str:
        heading = self.name if self.headings is None else self.headings[row]
        return f"{self.label}, line {self.lines[row]}, column '{heading}'"

    def refuse(self, wrong: np.ndarray, reason: str) -> None:
        """Raise an error about the first wrong cell, if there is one."""
        if wrong.any():
            row = int(wrong.argmax())
            cell = f"{self[row][:60]!r}" if self[row] else "an empty cell"
            raise RecordError(f"{self.where(row)}: {cell} {reason}")


@dataclass(frozen=True)
class Table:
    """Columns of equal length.

    Attributes
    ----------
    name
        The station or series, if no column names it: the file's stem or the sheet's name.
    title, preamble
        The lines above the header, as text and as cells.
    sheet
        Its sheet, if it comes from a workbook.
    """

    label: str
    name: str
    columns: tuple[Column, ...]
    separator: str = ""
    title: str = ""
    preamble: tuple[tuple[str, ...], ...] = ()
    sheet: str = ""

    @classmethod
    def of(
        cls, label: str, name: str, header: Sequence[str], rows: Iterable[tuple[int, Sequence[Any]]]
    ) -> Self:
        """A table from (line number, cells) pairs."""
        numbered = list(rows)
        if not numbered:
            raise NotATableError(f"{label} has no data rows. Save or download it again.")
        lines = np.array([line for line, _ in numbered])
        cells = pd.DataFrame([row for _, row in numbered], dtype=object)
        if cells.shape[1] > len(header):
            line = next(line for line, row in numbered if len(row) > len(header))
            raise RecordError(f"{label}, line {line} has more than its {len(header)} values.")
        cells = cells.reindex(columns=range(len(header)))
        columns = (
            Column.of(label, title, cells[i].to_numpy(), lines, i + 1)
            for i, title in enumerate(header)
        )
        return cls(label, name, tuple(columns))

    def __len__(self) -> int:
        return len(self.columns[0].codes)

    def __getitem__(self, name: str) -> Column:
        column = self.get(name)
        if column is None:
            raise RecordError(f"{self.label} has no column '{name}'. It has: {self.headings}.")
        return column

    @property
    def headings(self) -> str:
        return listed([column.name for column in self.columns if column.name], _SHOWN_HEADINGS)

    @property
    def filled(self) -> np.ndarray:
        """Which rows hold anything."""
        return np.logical_or.reduce([~column.blank for column in self.columns])

    def get(self, name: str) -> Column | None:
        """The column of this name, spelled exactly or else without case and punctuation."""
        exact = (column for column in self.columns if column.name == name)
        alike = (column for column in self.columns if fold(column.name) == fold(name) != "")
        return next(exact, None) or next(alike, None)

    def at(self, position: int) -> Column | None:
        return next((column for column in self.columns if column.position == position), None)

    def find(self, name: str) -> Column | None:
        """The column that an option names, by its heading or else by its position."""
        return self.get(name) or (self.at(int(name)) if name.isdecimal() else None)

    def row(self, row: int) -> list[str]:
        return [column[row] for column in self.columns]

    def take(self, rows: Any) -> Self:
        lines = self.columns[0].lines[rows]
        return replace(self, columns=tuple(column.take(rows, lines) for column in self.columns))

    def without(self, *unwanted: Column | None) -> Self:
        left_out = set(map(id, unwanted))
        return replace(self, columns=tuple(c for c in self.columns if id(c) not in left_out))

    def changed(self, old: Column, new: Column) -> Self:
        return replace(self, columns=tuple(new if c is old else c for c in self.columns))

    def named(self, names: Iterable[str]) -> Self:
        """The table under other headings. Columns beyond the last of them are dropped."""
        pairs = zip(self.columns, names, strict=False)
        return replace(self, columns=tuple(replace(c, name=name) for c, name in pairs))

    def with_roles(self, roles: Mapping[str, str], others: str = "unused") -> Self:
        """The table with the roles that a format gives its headings, which are in capitals."""
        columns = (replace(c, given=roles.get(c.name.upper(), others)) for c in self.columns)
        return replace(self, columns=tuple(columns))
