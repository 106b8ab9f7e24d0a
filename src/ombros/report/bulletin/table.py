"""The bulletin's table: a row for each listed place, or for each period of a lone place."""

import re
from dataclasses import dataclass

import numpy as np

from ombros.climate.drought_index import DROUGHT
from ombros.report.bulletin import sentences
from ombros.report.bulletin.wording import Wording
from ombros.report.drought import index_now
from ombros.report.words import capital
from ombros.results.issued import Outlook, lean

TONES = ("below", "near", "above")
_MOST_PERIODS = 12


@dataclass(frozen=True)
class Cell:
    """``tone`` is a class of the style sheet, and ``aside`` is small print after the text."""

    text: str
    tone: str = ""
    aside: str = ""


@dataclass(frozen=True)
class Column:
    group: str
    heading: str
    cells: list[Cell]


@dataclass(frozen=True)
class Table:
    """Columns without a single value are left out.

    ``labels`` name the rows, in two parts. Only the first is cut if there is no room, since long
    names often differ in their last word or number.
    """

    corner: str
    labels: list[tuple[str, str]]
    columns: list[Column]
    notes: list[str]


def table(said: Wording) -> Table:
    _, issued = said.language.gettext, said.issued
    if (lone := said.lone) is None:
        entries = [(issued.headline, row) for row in said.places.listed]
        corner, labels = _("Place"), [said.name(row) for row in said.places.listed]
    else:
        ahead = [outlook for outlook in issued.outlooks if np.isfinite(outlook["mean"][lone])]
        entries = [(outlook, lone) for outlook in ahead[:_MOST_PERIODS]]
        corner, labels = _("Period"), [capital(said.period(outlook)) for outlook, _row in entries]
    standings = [said.judge.station(*entry) for entry in entries]
    verdicts = [Cell(said.verdict(each), each.tone.replace(" ", "-")) for each in standings]
    columns = [
        *_amounts(said, entries),
        *_chances(said, entries),
        Column("", _("Skill against climatology"), verdicts),
        *(_drought(said) if lone is None and issued.scales else ()),
    ]
    columns = [column for column in columns if any(cell.text for cell in column.cells)]
    return Table(corner, list(map(_in_two, labels)), columns, _notes(said, entries))


def _in_two(label: str) -> tuple[str, str]:
    ending = re.search(r"[ _-][^ _-]{1,9}$", label)
    return (label[: ending.start()], ending[0]) if ending else (label, "")


def _amounts(said: Wording, entries: list[tuple[Outlook, int]]) -> list[Column]:
    _, between = said.language.gettext, said.language.between

    rows = [said.values(*entry) for entry in entries]
    has_odds = [np.isfinite(outlook["p_below"][row]) for outlook, row in entries]
    texts = {
        _("So far"): [row["fallen"] for row in rows],
        _("Expected"): [row["mean"] for row in rows],
        _("80% range"): [_spread(said, row) for row in rows],
        _("Normal"): [row["normal"] for row in rows],
        _("Tercile limits"): [
            between(row["lower"], row["upper"]) if has else ""
            for row, has in zip(rows, has_odds, strict=True)
        ],
    }
    group = said.quantity + f" ({said.units})" * bool(said.units)
    return [Column(group, heading, list(map(Cell, cells))) for heading, cells in texts.items()]


def _spread(said: Wording, values: dict[str, str]) -> str:
    """The 80% range. One that is all zero says so, for it may stand beside a mean above it."""
    language = said.language
    if values["q10"] == values["q90"] == (zero := language.figures("0")):
        return language.gettext("usually {zero}", zero=zero)
    return language.between(values["q10"], values["q90"])


def _chances(said: Wording, entries: list[tuple[Outlook, int]]) -> list[Column]:
    def cell(outlook: Outlook, row: int, side: int) -> Cell:
        text = said.language.number(100 * outlook.odds[row, side], 0)
        usual = said.language.number(100 * outlook.usual_odds[row, side], 0)
        tone = TONES[side] if lean(outlook.odds[row]) == side else ""
        return Cell(text, tone, usual if text and outlook.has_own_usual_odds else "")

    group = said.language.gettext("Chance (%)")
    return [
        Column(group, heading, [cell(*entry, side) for entry in entries])
        for side, heading in enumerate(said.thirds)
    ]


def _drought(said: Wording) -> list[Column]:
    _, language, rows = said.language.gettext, said.language, said.places.listed
    now = [
        Cell(language.number(index, 2), "below" if index <= DROUGHT else "")
        for index in index_now(said.issued)[rows]
    ]
    chances = [Cell(language.percent(chance)) for chance in sentences.drought_chance(said)[rows]]
    month = language.month(said.issued.origin + sentences.drought_lead(said), with_year=False)
    return [
        Column(_("Drought"), _("SPI now"), now),
        Column(_("Drought"), _("Chance in {month}", month=month), chances),
    ]


def _notes(said: Wording, entries: list[tuple[Outlook, int]]) -> list[str]:
    _, places, notes = said.language.gettext, said.places, []
    has_odds = [np.isfinite(outlook["p_below"][row]) for outlook, row in entries]
    if any(has_odds):
        notes.append(
            _(
                "The tercile limits split past years into three equal groups. Near normal is "
                "between the limits. A shaded chance is the likeliest, and 40% or more."
            )
        )
    if any(
        has and entry[0].has_own_usual_odds for entry, has in zip(entries, has_odds, strict=True)
    ):
        notes.append(_("In brackets is the chance by climatology alone."))
    if not all(has_odds):
        notes.append(_("Chances are left out where the season is too dry or the record too short."))
    notes.append(_("Climatology is what the same months brought in earlier years."))
    if (shown := int(np.isin(places.listed, places.rows).sum())) < len(places.rows):
        share = said.share(shown, len(places.rows))
        notes.append(_("The table lists {places}; the full results have the rest.", places=share))
    return notes
