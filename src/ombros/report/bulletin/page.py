"""Putting the bulletin together."""

from pathlib import Path

from ombros.plots.style import is_temperature, short
from ombros.report import words
from ombros.report.build import templates
from ombros.report.bulletin import chart, sentences
from ombros.report.bulletin.logo import LOGO
from ombros.report.bulletin.places import Places
from ombros.report.bulletin.table import TONES, Cell, table
from ombros.report.bulletin.wording import LONGEST_NAME, Wording
from ombros.report.catalogue.language import Language
from ombros.report.trust import Judge
from ombros.results import Results
from ombros.results.issued import Issued, lean
from ombros.version import __version__

FILE = "bulletin.html"
_MOST_NOTE_LINES = 4  # Further lines run on, so that no note can push the page onto a second.


def write(run: Results, folder: Path) -> None:
    """Write ``bulletin.html`` in a folder, if the run is a forecast."""
    if run.kind == "forecast":
        (folder / FILE).write_text(html(run), encoding="utf-8")


def html(run: Results) -> str:
    """A forecast's bulletin, with the language, note and logo that its results hold."""
    issued, language = Issued(run), Language(run.settings.language)
    said, _ = Wording(Judge(issued), Places.of(issued), language), language.gettext
    standing, (drawn, numbered) = (
        sentences.standing_of(said, issued.headline),
        chart.tercile_map(said),
    )
    note = _lines(run.settings.note or "")  # It takes the room of the following months.
    places = enumerate(said.places.listed, 1)
    return (
        templates()
        .get_template(FILE)
        .render(
            language=language,
            title=_title(said),
            is_temperature=is_temperature(issued.variable),
            period=words.capital(said.period(issued.headline)),
            place=""
            if said.lone is None
            else language.quoted(short(said.name(said.lone), LONGEST_NAME)),
            basis=_basis(said),
            logo=run.dataset.attrs.get(LOGO, ""),
            outlook=list(sentences.outlook(said)),
            thirds=_thirds(said),
            map=drawn,
            caption=chart.caption(said),
            headings={
                "trust": _("How far to trust it"),
                "drought": _("Drought"),
                "later": _("The following months"),
                "note": _("Note"),
            },
            tone=standing.tone.replace(" ", "-"),
            advice=sentences.advice(said, standing),
            trust=list(sentences.trust(said, standing)),
            later=[] if note else list(sentences.later_months(said)),
            drought=list(sentences.drought(said)),
            table=table(said),
            numbers=[language.number(n, 0) * (row in numbered) for n, row in places]
            * bool(numbered),
            note=note,
            footer=_footer(said),
        )
    )


def _title(said: Wording) -> str:
    _ = said.language.gettext
    known = {"rain": _("Rainfall outlook"), "temp": _("Temperature outlook")}
    return known.get(said.issued.variable.name) or _("Outlook for {name}", name=said.quantity)


def _basis(said: Wording) -> list[str]:
    _, issued = said.language.gettext, said.issued
    years = said.language.figures(issued.run.dataset.attrs.get("reference", "")).split("-")
    reference = said.language.between(years[0], years[-1]) or _("all earlier years")
    return [
        _("From records up to {month}", month=said.language.month(issued.origin)),
        _("Reference period: {years}", years=reference),
    ]


def _thirds(said: Wording) -> list[tuple[str, str, Cell]]:
    """For a lone place: each third's name, its amounts and its chance."""
    _, headline, row = said.language.gettext, said.issued.headline, said.lone
    if row is None or not said.language.percent(headline["p_below"][row]):
        return []
    lower, upper = (said.values(headline, row)[name] for name in ("lower", "upper"))
    amounts = (
        _("{amount} or less", amount=said.measured(lower)),
        said.measured(said.language.between(lower, upper)),
        _("over {amount}", amount=said.measured(upper)),
    )
    odds, thirds = headline.odds[row], []
    for side, tone in enumerate(TONES):
        usual = said.language.percent(headline.usual_odds[row, side]) * headline.has_own_usual_odds
        chance = Cell(said.language.percent(odds[side]), tone if lean(odds) == side else "", usual)
        thirds.append((said.thirds[side], amounts[side], chance))
    return thirds


def _lines(note: str) -> list[str]:
    lines = [line.strip() for line in note.splitlines() if line.strip()]
    last = _MOST_NOTE_LINES - 1
    return lines[:last] + [" ".join(lines[last:])] * (len(lines) > last)


def _footer(said: Wording) -> list[str]:
    _, quoted = said.language.gettext, said.language.quoted
    made = {"version": quoted(__version__), "method": quoted(said.issued.method)}
    parts = [_("Made with ombros {version}, method {method}.", **made)]
    if said.language.is_model_translated:
        parts.append(_("Model-translated from English; no translator has checked the wording."))
    return parts
