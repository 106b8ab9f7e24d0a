"""The bulletin's prose: the outlook, how far to trust it, and drought."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ombros.climate.drought_index import DROUGHT
from ombros.plots.layers import spi
from ombros.report.bulletin.wording import Wording
from ombros.report.drought import LIKELY, MOST_LEADS, SCALE, index_now
from ombros.report.trust import LACKING, OFF_SEASON, STEP, Standing
from ombros.report.words import capital
from ombros.results.issued import ABOVE, BELOW, NEAR_NORMAL, NO_LEAN, Outlook, lean

_LATER_CHARACTERS = 360  # What fits beside the map, under the other sections.
_NO_ODDS = NO_LEAN - 1
_NO_REGION = "no region earned it"


def outlook(said: Wording) -> Iterator[str]:
    """Which way the odds lean. It counts the places that the map colours."""
    _, headline, rows = said.language.gettext, said.issued.headline, said.places.rows
    if not len(rows):
        yield _("Nothing could be forecast for this period. The full report says why.")
        return
    if said.lone is not None:
        yield _expected(said, said.lone)
    yield from _leanings(said, headline)
    if observed := headline.target.observed_months:
        first = headline.span[0]
        period = said.language.period(first, first + observed - 1)
        yield _("The figures include what was already observed ({period}).", period=period)


def _expected(said: Wording, row: int) -> str:
    values = said.values(said.issued.headline, row)
    low, high, mean = values["q10"], values["q90"], said.measured(values["mean"])
    if low == high:
        return said.language.gettext("Expected: {mean}.", mean=mean)
    spread = said.measured(said.language.between(low, high))
    return said.language.gettext(
        "Expected: {mean}, with an 80% range of {spread}.", mean=mean, spread=spread
    )


def _leanings(said: Wording, period: Outlook) -> Iterator[str]:
    """A sentence on what most places share, and one on the others."""
    _, rows = said.language.gettext, said.places.rows
    sides = np.where(np.isnan(period["p_below"][rows]), _NO_ODDS, lean(period.odds[rows]))
    counts = Counter(sides.tolist()).most_common()
    if counts[0][0] == _NO_ODDS and len(counts) == 1:
        yield _("No chances are given: the season is too dry, or the record too short.")
        return
    if counts[0][0] == NO_LEAN and len(counts) == 1:
        yield _("The odds do not lean clearly either way.")
        return
    (side, count), *others = sorted(counts, key=lambda pair: pair[0] == _NO_ODDS)
    detail = said.share(count, len(rows))
    if len(rows) == 1:
        detail = said.language.percent(period.odds[rows[0], side])
    yield {
        # Translators: {detail} is a chance, "45%", or a count, "3 of 12 stations".
        BELOW: _("The odds lean below normal ({detail}).", detail=detail),
        NEAR_NORMAL: _("The odds favour near normal ({detail}).", detail=detail),
        ABOVE: _("The odds lean above normal ({detail}).", detail=detail),
        NO_LEAN: _("There is no clear lean ({detail}).", detail=detail),
    }[side]
    # A reference period, or the months already observed, can make a lean that is no forecast.
    if side != NO_LEAN and np.mean(lean(period.usual_odds[rows[sides == side]]) == side) > 0.5:
        yield _("Climatology alone leans that way too.")
    names = dict(enumerate(map(str.lower, said.thirds)))
    names |= {NO_LEAN: _("no clear lean"), _NO_ODDS: _("no chances given")}
    number = partial(said.language.number, digits=0)
    shares = {
        side: _("{some} of {all}", some=number(n), all=number(len(rows))) for side, n in others
    }
    if rest := [f"{names[side]} ({share})" for side, share in shares.items()]:
        yield _("Elsewhere: {outcomes}.", outcomes=said.language.listed(rest))


def later_months(said: Wording) -> Iterator[tuple[str, str]]:
    """The following months of a network's monthly outlook, as far as there is room for them."""
    if said.lone is not None or not len(said.places.rows) or said.issued.headline.is_season:
        return
    room = _LATER_CHARACTERS
    for period in said.issued.months[1:MOST_LEADS]:
        text = " ".join([*_leanings(said, period), advice(said, standing_of(said, period))])
        if (room := room - len(text)) >= 0:
            yield capital(said.period(period)), text


def standing_of(said: Wording, period: Outlook) -> Standing:
    """That of the lone place, or else of the network. Regions do not borrow their stations'."""
    if said.lone is not None:
        return said.judge.station(period, said.lone)
    network = said.judge.network(period)
    is_pooled_apart = said.places.kind == "region" and said.issued.run.gauges.any()
    verdicts = (period.word("verdict", row) for row in said.places.rows)
    if is_pooled_apart and network.verdict == "better" and "better" not in verdicts:
        return replace(network, verdict="no better", withheld=_NO_REGION)
    return network


def advice(said: Wording, standing: Standing) -> str:
    _ = said.language.gettext
    if standing.verdict == "better":
        if standing.doubted:
            return _("Do not rely on it until it is checked.")
        if not standing.has_odds:
            return _("Use the range.")
        return (
            _("Use the odds.")
            if standing.has_news
            else _("Use the odds, which are close to the usual ones.")
        )
    if standing.verdict == "worse":
        return _("Use climatology instead.")
    if standing.verdict == "no better" and standing.outlook.target.observed_months:
        return _("Plan on the usual range for the rest of the season.")
    if standing.verdict == "no better":
        return _("Plan on the usual range.")
    return _("Trust it no more than climatology.")


def trust(said: Wording, standing: Standing) -> Iterator[str]:
    """The reason for the advice, and the figures behind it."""
    _, percent, scores = said.language.gettext, said.language.percent, standing.scores
    yield _reason(said, standing)
    if standing.verdict in ("too short", "") or np.isnan(scores["crpss_low"]):
        return
    # A bound that decides the verdict must show its sign.
    own, low, high = (
        percent(score, 1 if abs(score) >= 0.0005 else 2, "+")
        for score in (scores[f"crpss{end}"] for end in ("", "_low", "_high"))
    )
    figures = {"skill": own, "interval": said.language.between(low, high)}
    if said.lone is None:
        yield _("Skill over the whole network: {skill} (90% interval: {interval}).", **figures)
    else:
        yield _("Skill: {skill} (90% interval: {interval}).", **figures)
    if held := percent(scores["cover80"]):
        yield _("The 80% range held {share} of past outcomes.", share=held)


def _reason(said: Wording, standing: Standing) -> str:
    _ = said.language.gettext
    if standing.doubted:
        return _("Its past skill may be false: the full report gives a caution about the data.")
    reasons = {
        OFF_SEASON: _(
            "Past forecasts beat climatology over the year, but not at this time of year."
        ),
        LACKING: _("Past forecasts beat climatology, but with inputs that this one lacks."),
        STEP: _("Past forecasts beat climatology, but a step in the record could explain that."),
        _NO_REGION: _("The stations together beat climatology, but no region clearly did."),
        "better": _("Past forecasts like this one beat climatology."),
        "worse": _("Past forecasts like this one did worse than climatology."),
        "no better": _("Past forecasts like this one did not clearly beat climatology."),
    }
    if standing.verdict == "no better" and standing.scores["crpss_low"] > 0:
        reasons["no better"] = _("Past forecasts did not clearly beat a smoothed climatology.")
    too_few = _("Too few past forecasts could be scored to judge it.")
    return reasons.get(standing.withheld or standing.verdict, too_few)


def drought_lead(said: Wording) -> int:
    """The lead of the drought outlook: the headline's last month, up to three months ahead."""
    return min(said.issued.headline.target.last_lead, len(said.issued.months), MOST_LEADS)


def drought_chance(said: Wording) -> np.ndarray:
    """(station,) the chance of drought at `drought_lead`."""
    return spi(said.issued, "p_drought", SCALE)[:, drought_lead(said)].astype(float)


def drought(said: Wording) -> Iterator[str]:
    """Who is in drought and who is likely to be. Only rainfall has a drought index."""
    _, issued, rows = said.language.gettext, said.issued, said.places.rows
    if not issued.variable.is_rain:
        return
    now = chance = np.empty(0)
    if issued.scales:
        both = index_now(issued)[rows], drought_chance(said)[rows]
        now, chance = (values[np.isfinite(values)] for values in both)
    if not now.size + chance.size:
        yield _(
            "There is no drought index. It needs 20 years of monthly rainfall, the latest months "
            "included, and a season that is not usually dry."
        )
        return
    month, dry = said.language.month(issued.origin), int((now <= DROUGHT).sum())
    if now.size and len(rows) > 1:
        text = _("In drought in {month}: {places}.", month=month, places=said.share(dry, now.size))
        others = _("The others have no drought index now.")
        yield f"{text} {others}" if now.size < len(rows) else text
    elif now.size:
        values = {"month": month, "spi": said.language.number(now[0], 2)}
        if dry:
            yield _("In drought in {month} (SPI {spi}).", **values)
        else:
            yield _("Not in drought in {month} (SPI {spi}).", **values)
    month = said.language.month(issued.origin + drought_lead(said))
    if chance.size:
        share = said.language.between(*map(said.language.percent, (chance.min(), chance.max())))
        yield _("Chance of drought in {month}: {chance}.", month=month, chance=share)
    if len(rows) > 1 and (likely := int((chance.round(2) >= LIKELY).sum())):
        yield _("It is 50% or more for {places}.", places=said.share(likely, chance.size))
    yield _(
        "Drought is a standardised precipitation index (SPI) of −1 or less over the last three "
        "months. It comes about one year in six."
    )
