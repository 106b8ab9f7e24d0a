"""Who is in drought now, and who is likely to be."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from ombros import months
from ombros.climate.drought_index import DROUGHT, VERY_WET
from ombros.formatting import number, percent
from ombros.plots.layers import OUT_OF_REACH, spi
from ombros.plots.style import month_tick
from ombros.report import words
from ombros.report.outlook_tables import NO_VALUE, Row, frame_of
from ombros.report.page import Section, Table
from ombros.report.trust import Judge
from ombros.results.issued import Issued, spoken_span
from ombros.results.layout import SPI_NOTES, STATES
from ombros.scores.bootstrap import VERDICTS

SCALE = 3  # Months: the window that follows soil moisture and crops.
LIKELY = 0.5
MOST_LEADS = 3
_CLASSES = ((-2, "extreme drought"), (-1.5, "severe drought"), (DROUGHT, "moderate drought"))
_EXPLANATION = (
    "The standardised precipitation index (SPI) ranks the rain of the last 3, 6 or 12 months among "
    "the same months of other years. Zero is the median. Drought is −1 or less, which comes about "
    "one year in six; −1.5 is severe and −2 extreme. Three months speak for soil and crops, and "
    "twelve for rivers and reservoirs. Part of a coming window has already fallen, so a chance can "
    "be high without any skill: “climatology's” is what that part alone implies."
)


def _now(issued: Issued, scale: int = SCALE) -> np.ndarray:
    """The observed SPI as the tables round it, so that −1.00 there is a drought here."""
    return spi(issued, "spi", scale)[:, 0].astype(float).round(2)


def _can_tell(issued: Issued, scale: int = SCALE) -> np.ndarray:
    return np.isfinite(_now(issued, scale)) & (spi(issued, "spi_note", scale)[:, 0] != OUT_OF_REACH)


def index_now(issued: Issued) -> np.ndarray:
    """(station,) the observed SPI as it is printed, or NaN where it cannot tell a drought."""
    return np.where(_can_tell(issued), _now(issued), np.nan)


def _likely(issued: Issued, scale: int = SCALE) -> np.ndarray:
    return spi(issued, "p_drought", scale).astype(float).round(2) >= LIKELY


def sentence(judge: Judge) -> str:
    """The network's drought, now and over the next months. Empty if there is no SPI."""
    return " ".join([*_present(judge), *_coming(judge)]) if judge.issued.scales else ""


def _named(judge: Judge, rows: np.ndarray, order: np.ndarray) -> str:
    """The first of some places, in brackets. A grid's cells have no names worth reading."""
    named = [judge.issued.names[row] for row in sorted(np.flatnonzero(rows), key=order.__getitem__)]
    return f" ({words.few(named)})" * (bool(named) and words.place(judge.run) != "grid cell")


def _present(judge: Judge) -> Iterator[str]:
    issued, told = judge.issued, _can_tell(judge.issued) & judge.members
    if not told.any():
        return
    dry, period = (
        told & (_now(issued) <= DROUGHT),
        f"three months to {months.spoken(issued.origin)}",
    )
    if told.sum() == 1:
        name = issued.names[told.argmax()]
        where = f" at {name}, the only {words.place(judge.run)} with a drought index"
        were = "were" if dry.any() else "were not"
        yield f"The {period} {were} a drought{where * bool(judge.members.sum() > 1)}."
        return
    among = words.places(judge.run, int(told.sum()))
    among += " with a drought index" * bool(told.sum() < judge.members.sum())
    count = f"{dry.sum():,}" if dry.any() else "none"
    named = _named(judge, dry, _now(issued))
    yield f"The {period} were a drought at {count} of the {among}{named}."


def _coming(judge: Judge) -> Iterator[str]:
    issued, last = judge.issued, min(len(judge.issued.months), MOST_LEADS)
    chances = np.where(judge.members[:, None], spi(issued, "p_drought", SCALE), np.nan)
    leads = [lead for lead in range(1, last + 1) if np.isfinite(chances[:, lead]).any()]
    if not leads:
        return
    likely, is_lone = _likely(issued) & judge.members[:, None], judge.members.sum() == 1
    month = {n: months.NAMES[(issued.origin + n) % 12] for n in leads if likely[:, n].any()}
    if not month:
        period = spoken_span(issued.origin + leads[0], issued.origin + leads[-1])
        highest = percent(np.nanmax(chances[:, leads]))
        where = f" at any {words.place(judge.run)}" * (not is_lone)
        yield f"Drought is not likely in {period}: the highest chance{where} is {highest}."
    elif is_lone:
        when = [f"{name} ({percent(np.nanmax(chances[:, n]))})" for n, name in month.items()]
        yield f"Drought is likely in {words.joined(when)}."
    else:
        worst = max(month, key=lambda lead: likely[:, lead].sum())
        when = [
            f"at {words.places(judge.run, int(likely[:, lead].sum()))} in {name}"
            + _named(judge, likely[:, lead], -chances[:, lead]) * (lead == worst)
            for lead, name in month.items()
        ]
        yield f"Drought is likely {words.joined(when)}."


def section(judge: Judge, addresses: Sequence[str]) -> Section | None:
    """The sentence, what SPI means, and one table for the whole network."""
    issued = judge.issued
    if not issued.scales:
        return None
    is_open = issued.array("state")[:, 0] > STATES.index("closed")
    notes = spi(issued, "spi_note", SCALE)[:, 0]
    untold = Counter(_note(code) for code in notes[is_open & judge.members & ~_can_tell(issued)])
    text = [sentence(judge)]
    if causes := [
        f"at {words.places(judge.run, count)} " * (len(issued.names) > 1)
        + f"({note or 'there is no SPI'})"
        for note, count in untold.most_common()
    ]:
        text.append(f"Drought cannot be told now {words.joined(causes)}.")
    if np.isnan(spi(issued, "spi", SCALE)).all():
        return Section("Drought", list(filter(None, text)))
    tables = [] if any(compress(addresses, judge.members)) else [_counts(judge)]
    if rows := [row for row in np.argsort(_now(issued)) if is_open[row] and addresses[row]]:
        frame = frame_of([_station_row(issued, row) for row in rows])
        frame = frame.rename(columns={"Station": words.heading(judge.run, rows)})
        caption = "SPI now, the driest first, and the chance of a three-month drought"
        tables.append(Table(caption, frame, "drought.csv", links=[addresses[r] for r in rows]))
    return Section("Drought", [" ".join(filter(None, text)), _EXPLANATION], tables=tables)


def _note(code: float) -> str:
    return "" if np.isnan(code) else SPI_NOTES[int(code)].replace("-1", "−1")


def _state(index: float) -> str:
    wet = "very wet" if index >= VERY_WET else "no drought"
    return next((name for limit, name in _CLASSES if index <= limit), wet)


def _station_row(issued: Issued, row: int) -> Row:
    def value(name: str, scale: int = SCALE) -> np.ndarray:
        return spi(issued, name, scale)[row]

    now, last = round(float(value("spi")[0]), 2), min(len(issued.months), MOST_LEADS)
    notes = value("spi_note")[: last + 1]
    told = np.isfinite(now) and notes[0] != OUT_OF_REACH
    cells = {"Station": issued.names[row], "SPI-3": number(now), "Now": _state(now) if told else ""}
    for lead in range(1, last + 1):
        cells[month_tick(issued.origin + lead)] = percent(value("p_drought")[lead]) or NO_VALUE
    usual = f"Climatology's, {months.NAMES[(issued.origin + last) % 12][:3]}"
    cells[usual] = percent(value("p_drought_climatology")[last])
    cells |= {f"SPI-{scale}": number(value("spi", scale)[0]) for scale in (6, 12)}
    return cells | {"Note": _notes(issued, notes)}


def _notes(issued: Issued, codes: np.ndarray) -> str:
    """Each note on the windows from now on, with its months unless it holds for all."""
    months_of: dict[str, list[str]] = {}
    for lead, code in enumerate(codes):
        months_of.setdefault(_note(code), []).append(months.NAMES[(issued.origin + lead) % 12][:3])
    return "; ".join(
        note if len(when) == len(codes) else f"{', '.join(when)}: {note}"
        for note, when in months_of.items()
        if note
    )


def _counts(judge: Judge) -> Table:
    """For a network too large to list: how many places are in drought, and are likely to be."""
    issued, rows = judge.issued, []
    for scale in issued.scales:
        told = _can_tell(issued, scale) & judge.members
        likely = _likely(issued, scale)[judge.members].sum(axis=0)
        cells = {"SPI months": str(scale), "With an SPI": number(told.sum(), 0)}
        cells["In drought now"] = number((told & (_now(issued, scale) <= DROUGHT)).sum(), 0)
        for lead in range(1, min(len(issued.months), MOST_LEADS) + 1):
            cells[f"Likely in {month_tick(issued.origin + lead)}"] = number(likely[lead], 0)
        rows.append(cells)
    return Table(f"How many {words.place(judge.run)}s", frame_of(rows), "drought.csv")


def station_table(issued: Issued, row: int) -> Table | None:
    """Every window and lead of one station."""
    if not issued.scales or np.isnan(issued.array("spi")[row]).all():
        return None
    names = ("spi", "p_drought", "p_drought_climatology", "p_very_wet", "spi_verdict", "spi_note")
    rows = []
    for position, scale in enumerate(issued.scales):
        values = np.array([issued.array(name)[row, position] for name in names]).T.tolist()
        for lead, (index, dry, usual, wet, verdict, note) in enumerate(values):
            reachable = note != OUT_OF_REACH
            judged = "" if np.isnan(verdict) or not reachable else VERDICTS[int(verdict)]
            rows.append(
                {
                    "SPI months": str(scale),
                    "Ending": month_tick(issued.origin + lead) + ", observed" * (lead == 0),
                    "SPI": number(index),
                    "Drought": percent(dry) if reachable else NO_VALUE,
                    "Climatology's": percent(usual) if reachable else NO_VALUE,
                    "Very wet": percent(wet),
                    "Against climatology": judged if lead else "",
                    "Note": _note(note),
                }
            )
    caption = "Drought index (SPI): drought is −1 or less, and very wet is 1.5 or more"
    return Table(caption, frame_of(rows), folded=True)
