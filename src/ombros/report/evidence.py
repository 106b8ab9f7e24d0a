"""The sections of a forecast's report that show how the method has done on single months."""

from collections.abc import Iterator, Sequence

from ombros import months, plots
from ombros.plots import evidence_sketches as sketches
from ombros.report import sentences, words
from ombros.report.figures import Chart, Drawing
from ombros.report.outlook_tables import frame_of, skill_row, skill_table
from ombros.report.page import Section, Table
from ombros.report.trust import Judge
from ombros.results.issued import Issued, Outlook

_MOST_SAMPLED = 40
_EXPLANATION = (
    "Each month from {first} was forecast from what was known at the time, and set against "
    "climatology: the same calendar month in earlier years. Skill (CRPSS) is the share of "
    "climatology's error that was removed; MSSS and RPSS are the same for the expected value and "
    "the odds.{good} The verdict is “better” only if the 90% interval is above zero against both "
    "plain and smoothed climatology."
)


def skill(judge: Judge, rows: Sequence[int]) -> Section:
    """Skill over the network at every lead, and at the stations in ``rows``."""
    issued = judge.issued
    good = " A few percent is a good result for rain." * issued.variable.is_rain
    first = months.parse(issued.run.dataset.attrs["test_from"])
    text = [
        _EXPLANATION.format(first=months.spoken(first), good=good),
        sentences.ingredients(issued.months[0]),
    ]
    network = [
        {"Lead": str(outlook.target.lead)} | skill_row(outlook.network, outlook.network["verdict"])
        for outlook in issued.months
    ]
    several = len(issued.names) > 1
    caption = f"Skill of “{issued.method}”" + " over the network" * several
    tables = [Table(caption, frame_of(network), "network.csv")]
    if several and len(each := skill_table([*issued.seasons, *issued.months], rows)):
        tables.append(Table("Skill at each station", each, "scores.csv", folded=True))
    caption = (
        "The verdict is “better” when both bars, which are 90% intervals, are above zero, unless a "
        "step in the record could explain that."
    )
    charts = [Drawing("skill-by-lead", sketches.skill_by_lead(issued), caption)]
    charts += [chart for outlook in issued.months for chart in _at_a_lead(outlook)]
    return Section("Evidence", list(filter(None, text)), charts, tables, chooser="Months ahead")


def _at_a_lead(outlook: Outlook) -> Iterator[Drawing]:
    for name, sketch, caption in (
        ("skill-by-season", sketches.skill_by_season, "A bar that crosses zero is no clear gain."),
        (
            "reliability",
            sketches.reliability,
            "On the diagonal, a stated 40% comes true 40% of the time.",
        ),
        ("roc", sketches.roc, "Above the diagonal, warnings pick out the right months."),
    ):
        yield Drawing(f"{name}-{outlook.slug}", sketch(outlook), caption, str(outlook.target.lead))


def hindcasts(issued: Issued) -> Section:
    """Past forecasts against what happened, at an even sample of a large network's stations."""
    run, outlook = issued.run, issued.headline
    rows, stations = sketches.sample(issued, _MOST_SAMPLED), int(run.gauges.sum())
    text = [f"Drawn from {len(rows)} of the {words.places(run, stations)}."] * (
        len(rows) < stations
    )
    if outlook.target.observed_months:
        text.append(
            "Both figures are of the whole season, whose first months were known. They flatter the "
            "forecast, which the scores above do not."
        )
    charts: list[Chart | Drawing] = [
        Drawing(
            "hindcast",
            sketches.scatter(outlook, rows),
            "The upright spread around the line is what could not be foreseen.",
        ),
        Chart(
            "taylor",
            plots.hindcast_taylor,
            "Nearer the star is better. Climatology shows what the normals alone give.",
            {"most_stations": _MOST_SAMPLED},
        ),
    ]
    return Section("Past forecasts", text, charts, source=run)
