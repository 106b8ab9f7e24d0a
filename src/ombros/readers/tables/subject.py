"""What a table's labels say that its numbers are: its title, and its sheet's and file's names."""

import re
from dataclasses import dataclass
from itertools import pairwise

from ombros.readers import headings, units
from ombros.readers.tables.table import Table, fold

_PHRASE_BREAK = re.compile(r"(?i) (?:and|y|et|e|und|at) |[&,]")
_DURATION = re.compile(r"\b(\d+|one) ?(min|h|hrs?|hours?|days?)\b|\b(hourly|de|diaria|mensual)\b")
_REMARK = re.compile(r"\b(not|no|without|includ\w+|exclud\w+|missing|above|below|melted)\b")


@dataclass(frozen=True)
class Subject:
    """The ``words`` that name what a table holds, and ``where`` they stand.

    ``variable`` is "rain" or the variable that is looked for, and empty for anything else.
    """

    variable: str
    words: str
    where: str


def other_than_rain(text: str) -> str:
    """The words by which a short text names something other than totals of rain, or "".

    >>> [other_than_rain(t) for t in ("Mean wind", "Wind River", "Max daily rain", "Q (m3/s)")]
    ['wind', '', "a statistic ('max')", 'values in m3/s']
    >>> other_than_rain("Maximum temperature and rainfall")
    ''
    """
    if _REMARK.search(fold(text)):
        return ""
    if of_rain := list(filter(headings.mentions_rain, _PHRASE_BREAK.split(text))):
        statistics = list(map(_statistic_beside_rain, of_rain))
        return f"a statistic ('{statistics[0]}')" if all(statistics) else ""
    if quantity := headings.quantity_in(text):
        return quantity
    if foreign := next(filter(units.is_foreign, units.candidates(text)), ""):
        return f"values in {foreign}"
    bare = headings.without_totals(units.split(text)[0])
    if headings.role(bare) in headings.QUANTITIES and " " not in bare:
        return bare
    return f"a statistic ('{bare}')" if bare and headings.statistic_in(bare) == bare else ""


def _statistic_beside_rain(phrase: str) -> str:
    """A count of days, or a statistic next to the word for rain. Max Meadows is a place."""
    if " " in (statistic := headings.statistic_in(phrase)) or not statistic:
        return statistic
    pairs = pairwise(headings.without_totals(_DURATION.sub("", fold(phrase))).split())
    return (
        statistic
        if any(statistic in p and headings.mentions_rain(" ".join(p)) for p in pairs)
        else ""
    )


def is_rain(text: str) -> bool:
    return headings.mentions_rain(text) and not other_than_rain(text)


def of_cells(table: Table, wanted: str) -> Subject | None:
    """What the first label that names a quantity says. It speaks for cells without a heading."""
    over_columns = table.preamble[-1] if table.preamble and table.separator != " " else ()
    beside_rain = next(filter(None, map(other_than_rain, over_columns)), "")
    if beside_rain and any(map(is_rain, over_columns)):
        return Subject("", f"{beside_rain} in some columns", "title")
    among_others = None
    for text, where in _labels(table):
        if among_others and where == "title":
            continue
        if is_rain(text):
            if not headings.quantity_in(text):
                return Subject("rain", "rain", where)
            among_others = Subject("rain", "rain", where)  # A name may say which this one is.
        elif wanted != "rain" and headings.names(text, wanted):
            return Subject(wanted, wanted, where)
        elif words := other_than_rain(text):
            return Subject("", words, where)
    return among_others


def statistic_of_rain(table: Table) -> Subject | None:
    """The only objection to a column that is headed as rain: every label of rain is a statistic."""
    of_rain = [(text, where) for text, where in _labels(table) if headings.mentions_rain(text)]
    nearest = [text for text, where in of_rain if where == of_rain[0][1]]
    if nearest and not any(map(is_rain, nearest)):
        return Subject("", other_than_rain(nearest[0]), of_rain[0][1])
    return None


def _labels(table: Table) -> list[tuple[str, str]]:
    clauses = re.split(r"\n|;|\. ", table.title)
    return [(clause, "title") for clause in clauses] + [(table.sheet, "name"), (table.name, "name")]
