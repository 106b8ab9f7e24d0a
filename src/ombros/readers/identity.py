"""Which files speak of the same gauge. One gauge stays one, and two stay two."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ombros import months
from ombros.errors import RecordError
from ombros.readers.readings import Contents
from ombros.readers.tables import month_names
from ombros.readers.tables.table import fold

_LONGEST_UPDATE = 24  # Months. A longer record is a gauge, whatever its file is called.
_FEW_MONTHS = 3
_FEWEST_COMPARED = 12
_COPY_NUMBER = re.compile(r"\(\d\d?\)")
_NAMES_NO_PLACE = re.compile(r"updated?|updates|cop(y|ia|ie)|kopie|of|month(ly)?|daily|rain(fall)?")
# In the name of a long record these may be part of a place's, as in New York.
_NAMES_AN_UPDATE = re.compile(r"new|latest|recent|current|last|this|data|station|sheet\d*")

_Settled = tuple[list[Contents], list[str]]


def settled(contents: list[Contents]) -> _Settled:
    """The contents, with one name for each gauge across all of them, and notes on the changes."""
    notes: list[str] = []
    if len(contents) > 1 and not any(content.attrs for content in contents):
        for step in (_by_code, _with_zeros, _by_file_name):
            contents, changes = step(contents)
            notes += changes
        _refuse_doubtful_update(contents)
    return contents, notes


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


def is_update(content: Contents) -> bool:
    """Whether a short table names no place, not even by its file's name: ``update.csv``."""
    return not content.named and _length(content) <= _LONGEST_UPDATE and not _place(content)


def _by_code(contents: list[Contents]) -> _Settled:
    """A code outranks a name: gauges share names, and a gauge may be renamed."""
    name_of = {code.lstrip("0"): name for c in contents for name, code in c.codes.items()}
    codes_of = defaultdict(list)
    for code, name in name_of.items():
        codes_of[name].append(code)
    result, notes = [], []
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
        result.append(content.renamed(renames))
    return result, notes


def _with_zeros(contents: list[Contents]) -> _Settled:
    """A spreadsheet drops a code's leading zeros. Codes that share a file are left apart."""
    spellings, apart = defaultdict(set), set()
    for content in contents:
        in_file: set[int] = set()
        for name in filter(str.isdecimal, content.names):
            spellings[int(name)].add(name)
            apart |= in_file & {int(name)}
            in_file.add(int(name))
    renames = {
        name: max(names, key=len)
        for number, names in spellings.items()
        for name in names
        if number not in apart and name != max(names, key=len)
    }
    notes = [f"'{short}' is read as station '{whole}'." for short, whole in renames.items()]
    return [content.renamed(renames) for content in contents], notes


def _by_file_name(contents: list[Contents]) -> _Settled:
    """Copies and updates join the gauge that their files are named after, or the only gauge."""
    single = [content for content in contents if len(content.names) == 1]
    updates = {id(content) for content in single if is_update(content)}
    gauges = {name for c in contents if id(c) not in updates for name in c.names}
    single.sort(key=lambda c: (id(c) in updates, not c.named, len(c.names[0]), -_length(c)))
    originals: dict[tuple[str, ...], Contents] = {}
    joined, notes = {}, []
    for content in single:
        place, name = _place(content), content.names[0]
        original = single[0] if id(content) in updates and len(gauges) <= 1 else None
        if place and original is None:
            original = originals.setdefault(place, content)
        if original is content:  # A name that adds words to another's is a copy if its values are.
            shorter = (
                originals.get(part) for n in range(1, len(place)) for part in (place[:n], place[n:])
            )
            original = next((o for o in shorter if o and _agreement(content, o) > 0.5), None)
        if original is None or content.named or fold(name) == fold(original.names[0]):
            continue
        if np.nan_to_num(_agreement(content, original), nan=1) > 0.5:
            joined[id(content)] = content.renamed({name: original.names[0]})
            notes.append(
                f"{content.readings[0].label} names no other station than '{original.names[0]}', "
                "so it is joined to it. If it is another gauge, give it a station column."
            )
    return [joined.get(id(content), content) for content in contents], notes


def _place(content: Contents) -> tuple[str, ...]:
    """The words of a station's name, without those that only date, number or describe its file."""
    held = content.valued_months
    years = {str(year) for year in range(held[0] // 12, held[-1] // 12 + 2)}
    words = fold(_COPY_NUMBER.sub("", content.names[0])).split()
    words = [w for w in words if not _NAMES_NO_PLACE.fullmatch(w)]
    words = [w for w in words if not (re.fullmatch(r"\d{4}(\d\d){0,2}", w) and w[:4] in years)]
    if _length(content) <= _LONGEST_UPDATE:
        words = [word for word in words if not _NAMES_AN_UPDATE.fullmatch(word)]
    if _length(content) <= _FEW_MONTHS:
        dates = {*month_names.resolve(words), f"{held[-1] % 12 + 1:02d}"}
        words = [word for word in words if word not in dates]
    return tuple(words)


def _length(content: Contents) -> int:
    return int(np.ptp(content.valued_months)) + 1


def _agreement(one: Contents, other: Contents) -> float:
    """The share of two tables' common values that are equal, or NaN if too few show it."""
    first, second = one.readings[0], other.readings[0]
    if first.is_array or second.is_array or first.variable != second.variable:
        return np.nan
    days = first.timing.last_day, second.timing.last_day
    _, at_first, at_second = np.intersect1d(*days, return_indices=True)
    pairs = np.array([first.values[at_first], second.values[at_second]])
    values, others = pairs[:, ((pairs != 0) & (pairs > -99)).all(axis=0)]  # Dry days prove nothing.
    return np.mean(values == others) if len(values) >= _FEWEST_COMPARED else np.nan


def _refuse_doubtful_update(contents: list[Contents]) -> None:
    """A few months that begin where the only long record ends may be more of it, or a new gauge."""
    read = [content for content in contents if content.readings]
    short = [content for content in read if not content.named and _length(content) <= _FEW_MONTHS]
    series = [content for content in read if _length(content) >= _FEWEST_COMPARED]
    names = {name for content in series for name in content.names}
    if len(names) != 1:
        return
    name = names.pop()
    last = max(content.valued_months[-1] for content in read if name in content.names)
    for content in short:
        start, end = content.valued_months[[0, -1]]
        if start <= last + 1 <= end:
            raise RecordError(
                f"{content.readings[0].label} names no station, and begins in {months.label(start)}"
                f", where '{name}' ends. If it continues it, call the file '{name} update'. If it "
                "is another gauge, give it a station column."
            )
