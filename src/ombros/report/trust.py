"""Whether to trust each forecast, in the words of the verdict guide, and what decided it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ombros.formatting import percent, skill
from ombros.records.dataset import listed
from ombros.report.page import Verdict
from ombros.report.words import capital, counted
from ombros.results import Results
from ombros.results.issued import NO_LEAN, Issued, Outlook, lean
from ombros.results.layout import WITHHELD

ADVICE = {
    "better": "Yes: use the odds",
    "no better": "Not proven: plan on the usual range",
    "worse": "No: use climatology",
    "too short": "No more than climatology",
}
_BRIEF = {"better": "Yes", "no better": "Not proven", "worse": "No", "too short": "Unknown"}
_, OFF_SEASON, LACKING, STEP, SMOOTHED, *_ = WITHHELD
_SCORES = (
    *("n", "crpss", "crpss_low", "crpss_high", "crpss_smooth", "crpss_smooth_low"),
    *("cover80", "crpss_near", "lacking"),
)
# The CRPSS of rain beyond which a leak is likelier than skill, and what the interval's lower end
# must pass too, so that luck raises no caution. By (a season, a dynamical model): a month's own
# past and indices earn under 0.1, a model's first month 0.1 to 0.25, and the best seasons 0.4.
_CREDIBLE = {
    (False, False): (0.2, 0.1),
    (False, True): (0.35, 0.25),
    (True, False): (0.6, 0.45),
    (True, True): (0.6, 0.45),
}
SAME_ODDS, _FAR_ODDS = (
    0.05,
    0.075,
)  # The gaps from the usual odds that count, with a lean and without.
_FAR_ABOVE_THE_REST = 0.1  # Real skill is shared with the neighbours, and a leak need not be.
_MOST_DOUBTED = 0.1  # The share of a network's stations that can be in doubt without the whole.


def dynamical_models(run: Results) -> list[dict[str, Any]]:
    """What the run recorded of each dynamical model that it read."""
    return [entry for entry in listed(run.dataset, "inputs") if entry["kind"] == "model"]


def unusual(odds: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Whether (..., 3) odds say more than the ``usual`` ones: they are far off, or lean anew.

    >>> odds = np.array([[0.37, 0.33, 0.3], [0.4, 0.3, 0.3], [0.39, 0.37, 0.24]])
    >>> unusual(odds, np.full(3, 1 / 3)).tolist()
    [False, True, True]
    """
    gap = abs(odds - usual).max(axis=-1)
    return gap >= np.where(lean(odds) == NO_LEAN, _FAR_ODDS, SAME_ODDS)


def bound(score: float) -> str:
    """A skill whose sign matters, with digits enough to show it.

    >>> bound(0.0391), bound(-0.0003), bound(-1e-6)
    ('+3.9%', '−0.03%', 'just under 0')
    """
    if 0 < abs(score) < 0.00005:
        return f"just {'over' if score > 0 else 'under'} 0"
    return skill(score) if abs(score) >= 0.0005 or not score else percent(score, 2, "+")


@dataclass(frozen=True)
class Standing:
    """How far one forecast can be trusted.

    Attributes
    ----------
    verdict, earned
        That of the forecast, and that of its hindcasts all year.
    withheld
        Why the first is not the "better" of the second, or "".
    doubted
        Whether a caution hangs over its skill.
    has_news
        Whether its odds are `unusual`; for a network, at a tenth of the stations.
    """

    verdict: str
    earned: str
    withheld: str
    scores: Mapping[str, Any]
    outlook: Outlook
    doubted: bool
    has_odds: bool
    has_news: bool

    @property
    def advice(self) -> str:
        if self.verdict == "better" and self.doubted:
            return "Not until the caution is checked"
        if self.verdict == "better" and not self.has_odds:
            return "Yes: use the range"
        if self.verdict == "better" and not self.has_news:
            return "Yes, but it sees little change from the usual odds"
        if self.verdict == "no better" and self.outlook.target.observed_months:
            return "Not proven: plan on the usual range from now on"
        return ADVICE.get(self.verdict, "")

    @property
    def brief(self) -> str:
        """The advice in a word or two, with the verdict's own name: "Yes (better)"."""
        if not self.verdict:
            return ""
        doubt = "See caution" * (self.verdict == "better" and self.doubted)
        return f"{doubt or _BRIEF[self.verdict]} ({self.verdict})"

    @property
    def is_rainless(self) -> bool:
        """Whether a forecast of rain that could be judged has no odds, as in a dry season."""
        return self.outlook.issued.variable.is_rain and not self.has_odds

    @property
    def tone(self) -> str:
        return "" if self.doubted and self.verdict == "better" else self.verdict

    @property
    def reason(self) -> str:
        """What decided the verdict, as a phrase."""
        scores = self.scores
        if self.withheld:
            return self._withholding
        if self.verdict == "too short":
            count = int(np.nan_to_num(scores["n"]))
            return (
                f"only {counted(count, _unit(self.outlook))} scored"
                if count
                else "nothing scored yet"
            )
        if np.isnan(scores["crpss"]):
            return "climatology makes no errors here"
        own = f"skill {skill(scores['crpss'])}"
        if self.verdict == "worse":
            return f"{own}, and at most {bound(scores['crpss_high'])}"
        if self.verdict == "better":
            return f"{own}, and at least {bound(scores['crpss_low'])}"
        if not scores["crpss_low"] > 0:
            return f"{own}, between {bound(scores['crpss_low'])} and {bound(scores['crpss_high'])}"
        if np.isnan(scores["crpss_smooth_low"]):
            return f"{own}, but not clearly above smoothed climatology"
        return f"{own}, but as low as {bound(scores['crpss_smooth_low'])} over smoothed climatology"

    @property
    def _withholding(self) -> str:
        own, lacking = f"skill {skill(self.scores['crpss'])}", self.scores["lacking"]
        if self.withheld == OFF_SEASON:
            near = self.scores["crpss_near"]
            if self.is_rainless:
                return f"{own} all year, but too little falls at this time of year to gain anything"
            if near > 0:
                return (
                    f"{own} all year; at this time of year {bound(near)}, and little or none "
                    "over smoothed climatology"
                )
            return f"{own} all year, but {bound(near)} at this time of year"
        if self.withheld == LACKING:
            share = "" if np.isnan(lacking) else f" that gave {percent(lacking)} of the signal"
            return f"{own}, but this forecast lacks inputs{share}"
        if self.withheld == SMOOTHED:
            return f"{own}, but the record looks smoothed"
        return f"{own}, but a step in the record could explain that"

    @property
    def answer(self) -> Verdict:
        """The answer to "should I trust this?", for a card."""
        compared = "to judge" if self.verdict == "too short" else "than climatology"
        text = f"{capital(self.verdict)} {compared}: {self.reason}."
        return Verdict(self.tone, f"Trust it? {self.advice}.", text)


class Judge:
    """The standing of each of a method's forecasts, at each station and over the network."""

    def __init__(self, issued: Issued) -> None:
        self.issued, self.run = issued, issued.run

    def station(self, outlook: Outlook, row: int) -> Standing:
        return Standing(
            outlook.word("verdict", row),
            outlook.word("hindcast_verdict", row),
            outlook.word("withheld", row).replace("none", ""),
            {name: outlook[name][row] for name in _SCORES},
            outlook,
            bool(self.doubted[row]),
            bool(np.isfinite(outlook["p_below"][row])),
            bool(unusual(outlook.odds[row], outlook.usual_odds[row])),
        )

    def network(self, outlook: Outlook) -> Standing:
        scores = outlook.network
        verdict, withheld = scores["outlook_verdict"], scores["withheld"].replace("none", "")
        # A run from 0.1.0 names the inputs that it lacked, but did not weigh them.
        if (
            verdict == "better"
            and np.isnan(scores["lacking"])
            and listed(self.run.dataset, "lapses")
        ):
            verdict, withheld = "no better", LACKING
        judged = np.isfinite(outlook["crpss"]) & self.members
        doubted = (self.doubted & judged).sum() > _MOST_DOUBTED * judged.sum()
        own = dict(scores) | {"n": np.nan_to_num(outlook["n"][self.members]).max()}
        has_odds = outlook.has_odds(self.members)
        told = self.members & np.isfinite(outlook["p_below"])
        news = unusual(outlook.odds[told], outlook.usual_odds[told]).sum() > told.sum() / 10
        return Standing(
            verdict, scores["verdict"], withheld, own, outlook, bool(doubted), has_odds, bool(news)
        )

    @cached_property
    def members(self) -> np.ndarray:
        """(station,) which are in the network: regions only if there is nothing else."""
        return self.run.gauges | ~self.run.gauges.any()

    @cached_property
    def doubted(self) -> np.ndarray:
        return np.isfinite(self.suspicious) | self.smoothed

    @cached_property
    def smoothed(self) -> np.ndarray:
        """(station,) whether the record looks as if it was smoothed beforehand."""
        return self.run.table("stations")["oddities"].str.contains("looks smoothed").to_numpy(bool)

    @cached_property
    def suspicious(self) -> np.ndarray:
        """(station,) the highest skill that is too good to be true, or NaN."""
        found = np.full(len(self.issued.names), np.nan)
        if not self.issued.variable.is_rain:  # Flows and levels can be foreseen that well.
            return found
        modelled = bool(dynamical_models(self.run))
        for outlook in (*self.issued.seasons, *self.issued.months):
            score, least = outlook["crpss"], outlook["crpss_low"]
            most, surely = _CREDIBLE[outlook.is_season, modelled]
            beyond = (score > most) & (least > surely)
            known = np.isfinite(score)
            if not outlook.is_season and known.sum() >= 3:
                apart = least > max(np.median(score[known]), 0) + _FAR_ABOVE_THE_REST
                beyond |= apart & (score > _CREDIBLE[False, False][0]) & _alone(score)
            found = np.fmax(found, np.where(beyond, score, np.nan))
        return found


def _alone(score: np.ndarray) -> bool:
    """Whether the highest skill stands apart from the next, and is no mere top of a spread."""
    second, first = np.sort(score[np.isfinite(score)])[-2:]
    return bool(first - second > _FAR_ABOVE_THE_REST)


def _unit(outlook: Outlook) -> str:
    return "year" if outlook.is_season else "month" if outlook.target.length == 1 else "period"
