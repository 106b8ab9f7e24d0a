"""What a title, a name or a column of parameters says that the numbers are.

Rain needs evidence, and anything that names another quantity or statistic is never read as rain.
"""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ombros.errors import RecordError
from ombros.readers import headings, units
from ombros.readers.tables.table import Column, NotATableError, Table, fold, is_number, option

_QUANTITY = re.compile(rf"\b({headings.QUANTITIES})\b")
_WEAK_QUANTITY = re.compile(rf"\b({headings.WEAK_QUANTITIES})\b")
_COUNT = re.compile(
    r"\b((rainy?|wet|precipitation) days|days (with|of)|number of days"
    r"|dias (con|com|de)|jours de)\b"
)
_STATISTIC = re.compile(
    r"\b(max|maxim\w+|min|minim\w+|highest|heaviest|greatest|anomal\w+|departures?|percentage"
    rf"|standardi[sz]ed|rx\d ?day)\b|{_COUNT.pattern}"
)
_DURATION = re.compile(r"\b(\d+|one) ?(min|h|hrs?|hours?|days?)\b|\b(hourly|de|diaria|mensual)\b")
_AND = re.compile(r"(?i) (?:and|y|et|e|und) |[&,]")
_PLAIN_WORDS = re.compile(
    r"\b(monthly|daily|annual|mean|average|avg|totals?|sum|data|values?|series|of|in|\d+)\b"
)
_REMARK = re.compile(r"\b(not|no|without|includ\w+|exclud\w+|missing|above|below|melted)\b")
_MOST_PARAMETERS = 200


def without_totals(folded: str) -> str:
    """Words without those that only say how they were added up: ``jan average`` gives ``jan``."""
    return " ".join(_PLAIN_WORDS.sub("", folded).split())


def other_than_rain(text: str) -> str:
    """The words by which a short text names something other than totals of rain, or "".

    >>> [other_than_rain(t) for t in ("Mean wind", "Wind River", "Max daily rain", "Q (m3/s)")]
    ['wind', '', "a statistic ('max')", 'values in m3/s']
    >>> other_than_rain("Maximum temperature and rainfall")
    ''
    """
    folded = fold(text)
    if _REMARK.search(folded):
        return ""
    if headings.mentions_rain(text) and not folded.startswith("precipitable"):
        parts = [part for part in _AND.split(text) if headings.mentions_rain(part)]
        statistics = [_statistic_of_rain(fold(part)) for part in parts]
        return f"a statistic ('{statistics[0]}')" if statistics and all(statistics) else ""
    quantity, statistic = _QUANTITY.search(folded), _STATISTIC.search(folded)
    if quantity:
        return quantity[0]
    stated = [
        *re.findall(r"[(\[]([^)\]]*)", text),
        *re.findall(r"(?i)(?:units?:?| in) (\S+)", text),
    ]
    if foreign := next(filter(units.is_foreign, stated), ""):
        return f"values in {foreign}"
    bare = without_totals(fold(units.split(text)[0]))
    if headings.role(bare) in (*headings.TEMPERATURES, "weather") and " " not in bare:
        return bare
    if statistic and not without_totals(_STATISTIC.sub("", bare)):
        return f"a statistic ('{statistic[0]}')"
    # A place may be called Wind River, but not Monthly Wind.
    weak = _WEAK_QUANTITY.search(folded)
    return weak[0] if weak and re.search(rf"(ly|mean|average) {weak[0]}", folded) else ""


def _statistic_of_rain(folded: str) -> str:
    """The statistic that stands next to the word for rain. Max Meadows is a place."""
    if counted := _COUNT.search(folded):
        return counted[0]
    words = without_totals(_DURATION.sub("", folded)).split()
    for pair in pairwise(words):
        statistics = [word for word in pair if _STATISTIC.fullmatch(word)]
        if statistics and headings.mentions_rain(" ".join(pair)):
            return statistics[0]
    return ""


def objection(table: Table, *, headed_rain: bool) -> tuple[str, str] | None:
    """The words that speak against a table holding rain, and where they stand.

    The title is heard first, then the sheet's name and the file's. One that speaks of rain alone
    settles it. Under a heading that says rain, only a statistic of rain can object.
    """
    clauses = [clause for line in table.title.split("\n") for clause in re.split(r";|\. ", line)]
    if headed_rain and any(map(_is_of_rain, clauses)):
        return None
    groups = table.preamble[-1] if table.preamble and table.separator != " " else ()
    beside = next(filter(None, map(other_than_rain, groups)), "")
    if beside and not headed_rain and any(map(_is_of_rain, groups)):  # Over groups of columns.
        return f"{beside} in some columns", "title"
    names = [] if re.fullmatch(r"The \w+", table.label) else [table.sheet, table.name]
    for where, texts in (("title", clauses), *(("name", [name]) for name in names)):
        for text in texts:
            words = other_than_rain(text)
            if words and (headings.mentions_rain(text) or not headed_rain):
                return words, where
            if _is_of_rain(text) and not _QUANTITY.search(fold(text)):
                return None
            if _is_of_rain(text):
                break  # It names several quantities, so the next one may say which this is.
    return None


def _is_of_rain(text: str) -> bool:
    return headings.mentions_rain(text) and not other_than_rain(text)


def parameter_rows(table: Table, wanted: str, asked: str | None) -> tuple[Table, np.ndarray, str]:
    """Where a column says what each row measures, the rows of one parameter.

    Parameters
    ----------
    wanted, asked
        The values of ``--variable`` and ``--rain-column``.

    Returns
    -------
    The table, which rows it kept, and the parameter, or "" if no column names one.
    """
    rows, chosen = np.arange(len(table)), ""
    headed = headings.first(table, "rain") is not None
    for position, column in enumerate(table.columns):
        column = table.columns[position]
        if not _names_parameters(column, headed):
            continue
        value = _choice(table, column, wanted, asked, settled=headed or bool(chosen))
        if value:
            kept = column.map(value.__eq__, bool)
            table, rows, chosen = table.take(kept), rows[kept], chosen or value
    return table, rows, chosen


def _names_parameters(column: Column, headed_rain: bool) -> bool:
    role = headings.role_of(column)
    if role == "element":
        return bool(column.distinct)
    if role or not column[0] or is_number(column[0]) or column.blank.any():
        return False
    few = len(column.store.cells) <= _MOST_PARAMETERS
    if few and headed_rain:  # Under such a heading, a column can only name a statistic.
        words = [without_totals(fold(text)) for text in column.distinct]
        return any(words) and all(not word or _STATISTIC.fullmatch(word) for word in words)
    return few and any(other_than_rain(t) or headings.role(t) == "rain" for t in column.distinct)


def _choice(table: Table, column: Column, wanted: str, asked: str | None, *, settled: bool) -> str:
    texts = column.distinct
    named = [text for text in texts if asked and fold(text) == fold(asked)]
    if wanted != "rain":
        named = [
            text for text in texts if fold(wanted) in (fold(text), headings.role(text))
        ] or named
    rain = [t for t in texts if headings.role(t) == "rain" and not other_than_rain(t)]
    rain = rain or [text for text in texts if fold(text) in ("sum", "total") and len(texts) > 1]
    if len(named or rain) == 1:
        return (named or rain)[0]
    unknown = [text for text in texts if not other_than_rain(text)]
    if len(texts) == len(unknown) == 1 and (settled or column.given):
        return "" if settled else texts[0]
    listed = ", ".join(texts[:12])
    if not unknown:
        raise NotATableError(f"{table.label} holds no rainfall: its '{column.name}' is {listed}.")
    example = option("--where", f"{column.name}={(rain or unknown)[0]}")
    raise RecordError(
        f"{table.label}: which '{column.name}' is the rainfall? It has: {listed}. "
        f"Choose, as in {example}."
    )


def as_parameter(table: Table, parameter: str, role: str) -> Table:
    """The table with its column of values known as that of a parameter."""
    values = headings.having(table, "value")
    columns = (
        replace(c, given=role, name=c.name if role == "rain" else parameter)
        if len(values) == 1 and c is values[0]
        else c
        for c in table.columns
    )
    said = f"{parameter} rain" if role == "rain" else parameter
    return replace(table, columns=tuple(columns), title=f"{said}\n{table.title}")
