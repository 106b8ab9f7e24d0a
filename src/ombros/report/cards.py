"""One forecast in plain words: its amount, its range, its odds, and whether to trust it."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from ombros import gaps
from ombros.formatting import percent
from ombros.plots.station_sketches import no_odds
from ombros.plots.style import tercile_words
from ombros.report import words
from ombros.report.page import Card
from ombros.report.trust import LACKING, SAME_ODDS, Judge, Standing, unusual
from ombros.results.issued import ABOVE, BELOW, NEAR_NORMAL, NO_LEAN, Outlook, lean
from ombros.scores.probabilistic import at, chance_below


def of_network(judge: Judge, outlook: Outlook) -> Card:
    """The outlook of the catchment if there is one, and else the average of the stations."""
    run, known = judge.run, np.isfinite(outlook["mean"])
    whole = ~run.gauges & (np.array(judge.issued.names) == "catchment") & known
    if run.settings.catchment and whole.any():
        return of_station(judge, outlook, int(whole.argmax()), " over the catchment")
    rows = np.flatnonzero(known & judge.members)
    where = f" at a typical {words.place(run)}" * (len(rows) > 1)
    return _card(outlook, rows, where, judge.network(outlook))


def of_station(judge: Judge, outlook: Outlook, row: int, where: str = "") -> Card:
    rows = np.array([row])[np.isfinite(outlook["mean"][[row]])]
    return _card(outlook, rows, where, judge.station(outlook, row))


def _card(outlook: Outlook, rows: np.ndarray, where: str, standing: Standing) -> Card:
    if not len(rows):
        return Card(outlook.name, "No forecast", "for lack of a record of this time of year.")
    variable = outlook.issued.variable
    measured = partial(words.measured, variable=variable)
    mean, normal = (float(gaps.mean(outlook[name][rows])) for name in ("mean", "normal"))
    against = "" if np.isnan(normal) else f", where {measured(normal)} is normal"
    odds = gaps.mean(outlook.odds[rows], axis=0) if outlook.has_odds(rows) else np.full(3, np.nan)
    # A range that was tested with an input says nothing of one made without it.
    cover = np.nan if standing.withheld == LACKING else standing.scores["cover80"]
    parts = [
        f"expected{where}{against}.",
        _range(outlook, rows, mean, cover),
        *_progress(outlook, rows),
        *_odds(outlook, rows, odds, mean - normal),
    ]
    names = (word.split()[0] for word in tercile_words(variable))
    bar = [] if np.isnan(odds).any() else list(zip(names, map(round, 100 * odds), strict=True))
    trust = standing.answer if standing.verdict else None
    return Card(outlook.name, measured(mean), " ".join(parts), bar, trust)


def _range(outlook: Outlook, rows: np.ndarray, mean: float, cover: float) -> str:
    """The 80% range, with no more of a promise than the past forecasts have kept."""
    variable = outlook.issued.variable
    low, high = (float(at(outlook["quantiles"][rows], level).mean()) for level in (0.1, 0.9))
    bottom, top = words.written(low, variable), words.measured(high, variable)
    if variable.is_amount and words.written(high, variable) == "0":
        rare = " The amount comes from the rare years that are not."
        return "It is nearly always zero." + rare * (words.written(mean, variable) != "0")
    if 0.75 <= round(float(cover), 2) <= 0.85:
        text = f"Eight times in ten it would be {bottom} to {top}."
    elif np.isnan(cover):
        text = f"The 80% range, which is untested, is {bottom} to {top}."
    else:
        held = f"such ranges have held {percent(cover)} of outcomes"
        text = f"The 80% range is {bottom} to {top}; {held}."
    above = mean > high and words.measured(mean, variable) != top
    return text + " Rare extreme years lift the expected value above that." * above


def _progress(outlook: Outlook, rows: np.ndarray) -> Iterator[str]:
    """Of a season under way: what has fallen, and what is still needed to reach normal."""
    target, variable = outlook.target, outlook.issued.variable
    fallen, normal = (float(gaps.mean(outlook[name][rows])) for name in ("fallen", "normal"))
    if not target.observed_months or np.isnan(fallen + normal):
        return
    measured = partial(words.measured, variable=variable)
    chance = gaps.mean(1 - chance_below(outlook["quantiles"][rows], outlook["normal"][rows]))
    odds = "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else percent(float(chance))
    if not variable.is_summed:
        so_far = float(gaps.mean(outlook.so_far[rows]))
        needed = (normal - fallen) * target.length / target.remainder.length
        yield f"So far it has averaged {measured(so_far)}."
        at_least = f"at least {measured(needed)}"
        if needed > 0 or not variable.is_amount:
            yield f"To reach normal the rest must average {at_least} (chance: {odds})."
        return
    come = f"So far {measured(fallen)} has {'fallen' if variable.is_rain else 'come'}"
    if fallen >= normal:
        yield f"{come}, which is the whole season's normal already."
    elif measured(normal - fallen) == measured(0):
        yield f"{come}, which is about the whole season's normal."
    else:
        yield f"{come}, and {measured(normal - fallen)} more would reach normal (chance: {odds})."


def _odds(outlook: Outlook, rows: np.ndarray, odds: np.ndarray, departure: float) -> Iterator[str]:
    variable, told = outlook.issued.variable, rows[np.isfinite(outlook["p_below"][rows])]
    blank = np.setdiff1d(rows, told)
    if np.isnan(odds).any():
        where = f" at {len(blank):,} of {words.places(outlook.issued.run, len(rows))}"
        yield f"There are no odds of the thirds{where * bool(len(told))}: {_why(outlook, blank)}."
        return
    lower, upper = (float(gaps.mean(outlook[name][told])) for name in ("lower", "upper"))
    if outlook.is_season and np.isfinite(lower + upper):
        bottom, top = words.written(lower, variable), words.measured(upper, variable)
        yield f"The middle third is {bottom} to {top}."
    yield from _leanings(outlook, told, odds, departure)
    if len(blank):
        left_out = words.places(outlook.issued.run, len(blank)).removeprefix("1 ")
        yield f"There are no odds at the other {left_out}: {_why(outlook, blank)}."


def _leanings(
    outlook: Outlook, rows: np.ndarray, odds: np.ndarray, departure: float
) -> Iterator[str]:
    """Which way the mean odds lean, and how many stations lean each way."""
    usual, side = gaps.mean(outlook.usual_odds[rows], axis=0), int(lean(odds))
    low, _, high = (word.lower() for word in tercile_words(outlook.issued.variable))
    given = " after such a start" * bool(outlook.target.observed_months)
    leaning = _counted(outlook, rows)
    if side == NO_LEAN:
        most_differ = unusual(outlook.odds[rows], outlook.usual_odds[rows]).mean() >= 0.5
        close = not unusual(odds, usual) and not most_differ
        said = "the odds are close to the usual ones" if close else "no third has 40%"
        yield f"On average {said}, but {leaning}." if leaning else f"{words.capital(said)}."
        if abs(usual - 1 / 3).max() >= 0.015:
            under, near, over = map(percent, usual)
            yield f"The usual odds{given} are {under} {low}, {near} near normal and {over} {high}."
        return
    way = (f"{low} than normal", "to near normal", f"{high} than normal")[side]
    chance, usually = percent(odds[side]), percent(usual[side])
    if (gain := odds[side] - usual[side]) >= SAME_ODDS:
        yield f"It leans {way}: {chance} odds, against the usual {usually}{given}."
    else:
        than = "much as usual" if gain > -SAME_ODDS else "but less than usual"
        yield f"It leans {way}, {than}{given}: {chance} odds, against {usually}."
    if side != NEAR_NORMAL and (departure > 0) != (side == ABOVE):
        yield "The two amounts are means, which a few extreme years pull the other way."
    if leaning:
        yield f"{words.capital(leaning)}."


def _counted(outlook: Outlook, rows: np.ndarray) -> str:
    """As in "3 of 12 stations lean drier and 1 wetter". Empty for one station, or if none leans."""
    low, _, high = (word.lower() for word in tercile_words(outlook.issued.variable))
    sides, among = lean(outlook.odds[rows]), words.places(outlook.issued.run, len(rows))
    counts = [(int((sides == side).sum()), way) for side, way in ((BELOW, low), (ABOVE, high))]
    (most, way), (fewer, other) = sorted(counts, reverse=True)
    if len(rows) == 1 or not most:
        return ""
    if most == len(rows):
        return f"all {among} lean {way}"
    rest = f" and {fewer:,} {other}" * bool(fewer)
    return f"of {among}, {most:,} lean{'s' * (most == 1)} {way}{rest}"


def _why(outlook: Outlook, rows: np.ndarray) -> str:
    """The commonest reason for which stations have no odds."""
    return Counter(no_odds(outlook, row) for row in rows).most_common(1)[0][0]
