"""Which files speak of the same gauge. One gauge stays one, and two stay two."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ombros import months
from ombros.readers.readings import Contents
from ombros.readers.tables import month_names
from ombros.readers.tables.table import fold

_LONGEST_UPDATE = 3  # Months, for a file of any name.
_LONGEST_NAMELESS_UPDATE = 24
_SHORTEST_SERIES = 12
_NAMES_NO_PLACE = re.compile(
    r"\d{1,2}|\d{4}(\d\d){0,2}|updates?|new|latest|recent|current|last|this|month(ly)?|daily"
    r"|rain(fall)?|data|station|sheet\d*"
)


def settled(contents: list[Contents], notes: list[str]) -> list[Contents]:
    """The contents, with one name for each gauge across all of them."""
    if len(contents) < 2 or any(content.attrs for content in contents):
        return contents
    return _with_updates(_with_zeros(_by_code(contents, notes), notes), notes)


def look_alikes(names: list[str]) -> Iterator[str]:
    """Notes on names that may be one gauge typed in two ways, such as ``Galle`` and ``Galle.``."""
    spellings = defaultdict(list)
    for name in names:
        # Signs and points tell numbers apart, as in the coordinates that name a grid's cells.
        key = fold(name).replace(" ", ""), *re.findall(r"-?\d+(?:\.\d+)?", name)
        spellings[key].append(name)
    for alike in spellings.values():
        if len(alike) > 1:
            yield (
                f"'{alike[0]}' and '{alike[1]}' differ only by case, accents or punctuation, and "
                "are two stations. If they are one, spell them alike."
            )


def _by_code(contents: list[Contents], notes: list[str]) -> list[Contents]:
    """A code outranks a name: gauges share names, and a gauge may be renamed."""
    name_of: dict[str, str] = {}
    for content in contents:
        name_of |= {code.lstrip("0"): name for name, code in content.codes.items()}
    codes_of = defaultdict(list)
    for code, name in name_of.items():
        codes_of[name].append(code)
    result = []
    for content in contents:
        renames = {}
        for name, code in content.codes.items():
            latest = name_of[code.lstrip("0")]
            if len(codes_of[latest]) > 1:
                renames[name] = f"{latest} ({code.lstrip('0')})"
                notes.append(f"Several gauges are called '{latest}', so each has its code added.")
            elif latest != name:
                renames[name] = latest
                notes.append(f"'{name}' and '{latest}' have the code {code}, and are one station.")
        result.append(content.renamed(renames) if renames else content)
    return result


def _with_zeros(contents: list[Contents], notes: list[str]) -> list[Contents]:
    """A spreadsheet drops a code's leading zeros. Codes that share a file are left apart."""
    spellings, shared = defaultdict(set), set()
    for content in contents:
        own: set[int] = set()
        for name in filter(str.isdecimal, content.names):
            spellings[int(name)].add(name)
            shared |= own & {int(name)}
            own.add(int(name))
    renames = {
        name: max(names, key=len)
        for number, names in spellings.items()
        for name in names
        if number not in shared and name != max(names, key=len)
    }
    notes += [f"'{short}' is read as station '{whole}'." for short, whole in renames.items()]
    return [content.renamed(renames) for content in contents] if renames else contents


def _with_updates(contents: list[Contents], notes: list[str]) -> list[Contents]:
    """Short files that name no station join the one long series that they continue."""
    read = [content for content in contents if content.readings]
    short = sorted(filter(_is_short_and_nameless, read), key=_extent)
    series = [content for content in read if not any(content is other for other in short)]
    if not series and short:
        series = [short.pop(0)]
    names = {name for content in series for name in content.names}
    if not short or len(names) != 1:
        return contents
    name, (first, last) = names.pop(), _extent(*series)
    if last - first + 1 < _SHORTEST_SERIES:
        return contents
    joined, told = {}, []
    for update in short:
        own, (start, end) = update.names[0], _extent(update)
        follows = start in (last, last + 1) and last < end < start + _LONGEST_UPDATE
        # Only a file whose name says that it is an update may repeat or skip months.
        extends = _names_no_other_place(own, name) and start > first and end >= last
        if own != name and not (follows or extends):
            return contents  # It is another gauge, so there is no one series to continue.
        last = max(last, end)
        if own != name:
            joined[id(update)] = update.renamed({own: name})
            told.append(
                f"{update.readings[0].label} names no station and continues '{name}' from "
                f"{months.label(start)}, so it is joined to it. If it is another gauge, give it a "
                "station column."
            )
    notes += told
    return [joined.get(id(content), content) for content in contents]


def _is_short_and_nameless(content: Contents) -> bool:
    start, end = _extent(content)
    return not content.named and end - start < _LONGEST_NAMELESS_UPDATE


def _extent(*contents: Contents) -> tuple[int, int]:
    """The first and last month with a value. Rows left empty for the rest of a year are none."""
    known = []
    for part in (content.readings[0] for content in contents):
        month = part.timing.month
        valued = month if part.is_array else month[part.values >= 0]
        known.append(valued if valued.size else month)
    every = np.concatenate(known)
    return int(every.min()), int(every.max())


def _names_no_other_place(name: str, series: str) -> bool:
    words = [word for word in fold(name).split() if word not in fold(series).split()]
    rest = [word for word in words if not _NAMES_NO_PLACE.fullmatch(word)]
    codes = [word for word in words if word.isdecimal() and not re.match(r"(19|20)\d\d", word)]
    dated = len(codes) < sum(map(str.isdecimal, words))
    return len(month_names.resolve(rest)) == len(rest) and (dated or not codes)
