"""A run's verdict, and what else its reader must know, in plain words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ombros import gaps, months
from ombros.formatting import percent, skill
from ombros.report import words
from ombros.report.page import Verdict
from ombros.report.trust import (
    LACKING,
    OFF_SEASON,
    SMOOTHED,
    STEP,
    Judge,
    Standing,
    bound,
    dynamical_models,
)
from ombros.results import Results
from ombros.results.issued import Outlook
from ombros.scores.bootstrap import VERDICTS
from ombros.verification.verdict import FEWEST_MONTHS, FEWEST_SEASONS

_VERDICT_WORDS = {
    "better": "has beaten climatology",
    "no better": "has not clearly beaten climatology",
    "worse": "has done worse than climatology",
    "too short": "has too short a record to be judged",
}
_BUTS = {
    OFF_SEASON: "not at this time of year",
    LACKING: "with inputs that it now lacks",
    STEP: "a step in the record could explain that",
    SMOOTHED: "the record looks smoothed",
}
_BETTER = VERDICTS.index("better")
_UNMEASURABLE = Verdict(
    "", "No skill can be measured.", "Climatology makes no errors on this record. Check the gauge."
)
_PARTS = {"level": "the recent level"}
_NEARLY_ALL = 2 / 3  # Of the skill: what smoothing must earn alone to do "nearly as well".


def horizon(outlook: Outlook) -> str:
    """Which forecasts a verdict is about, to open a sentence."""
    if outlook.is_season:
        return "For " + outlook.distance.replace(" from ", ", forecast from ")
    return "One month ahead"


def verdict(judge: Judge) -> Verdict:
    """Whether the method has beaten climatology here, for the headline target and the others."""
    outlook = judge.issued.headline
    standing = judge.network(outlook)
    if standing.verdict == "too short":
        needed = f"{FEWEST_SEASONS} years" if outlook.is_season else f"{FEWEST_MONTHS} months"
        count = int(standing.scores["n"])
        text = (
            f"That takes {needed} of past forecasts, after the years to learn from, and it has "
            f"{count or 'none'}. Trust it no more than climatology."
        )
        return Verdict("", "The record is too short to judge this forecast.", text)
    if np.isnan(standing.scores["crpss"]):
        return _UNMEASURABLE
    parts = [_gain(outlook, standing), *_doubts(standing), *_by_place(judge), *_by_lead(judge)]
    done = _VERDICT_WORDS["better" if standing.withheld else standing.earned] + " here"
    if standing.withheld:
        done += f", but {_BUTS[standing.withheld]}"
    elif standing.doubted and standing.earned == "better":
        done += ", but that may not be real"
    return Verdict(standing.tone, f"{horizon(outlook)}, this method {done}.", " ".join(parts))


def _gain(outlook: Outlook, standing: Standing) -> str:
    scores, first = standing.scores, outlook.past_months[outlook.tested][:1] // 12
    past = "the season's" if outlook.is_season else "each month's"
    return (
        f"Since {first.item()}, the errors of “{outlook.issued.method}” were "
        f"{percent(abs(scores['crpss']), 1)} {'smaller' if scores['crpss'] >= 0 else 'larger'} "
        f"than those of simply using {past} past values "
        f"(90% interval of skill: {bound(scores['crpss_low'])} to {bound(scores['crpss_high'])})."
    )


def _doubts(standing: Standing) -> Iterator[str]:
    """Why a skill whose interval is above zero is still not called better."""
    scores = standing.scores
    if standing.withheld == OFF_SEASON and standing.is_rainless:
        yield "At this time of year too little falls for any method to gain."
    elif standing.withheld == OFF_SEASON:
        month = months.NAMES[standing.outlook.span[1] % 12]
        near = f"In the three months around {month} its skill was {bound(scores['crpss_near'])}"
        smoothed = ", and over smoothed past values it gains little or nothing at this time of year"
        yield f"{near}{smoothed * bool(scores['crpss_near'] > 0)}."
    elif standing.withheld == LACKING:
        share = "Some" if np.isnan(scores["lacking"]) else percent(scores["lacking"])
        yield f"{share} of the fitted signal came from inputs that do not reach this forecast."
    elif standing.withheld == SMOOTHED:
        yield "Smoothed values share months with each other, so any method seems to foresee them."
    elif standing.withheld:
        yield "A changed gauge makes old normals wrong, so that any method seems to beat them."
    elif standing.earned == "no better" and scores["crpss_low"] > 0:
        # Skills over a chain of baselines multiply: 1 - total = (1 - smoothing) (1 - the rest).
        smoothing = 1 - (1 - scores["crpss"]) / (1 - scores["crpss_smooth"])
        least = bound(scores["crpss_smooth_low"])
        if smoothing >= _NEARLY_ALL * scores["crpss"]:
            matches = round(smoothing, 3) >= round(scores["crpss"], 3)  # As they are printed.
            well = "as well or better" if matches else "nearly as well"
            yield f"But simply smoothing those past values does {well} ({skill(smoothing)})."
        else:
            yield (
                f"But over smoothed past values its skill, {skill(scores['crpss_smooth'])}, "
                f"could be luck: it may be as low as {least}."
            )


def _by_place(judge: Judge) -> Iterator[str]:
    run, outlook = judge.run, judge.issued.headline
    codes = outlook["hindcast_verdict"]
    judged = codes > VERDICTS.index("too short")
    # The tables give the verdict on this forecast, so a count must not promise more than they do.
    withheld = (codes == _BETTER) & (outlook["verdict"] != _BETTER)
    for rows, noun in ((judge.members, words.place(run)), (~judge.members, "region")):
        if (count := int((judged & rows).sum())) > 1:
            better, worse = ((codes[rows] == VERDICTS.index(w)).sum() for w in ("better", "worse"))
            kept = better - withheld[rows].sum()
            now = f" ({kept or 'none'} for this forecast)" * bool(kept < better)
            where = f"better at {better or 'none'}{now} and worse at {worse or 'none'}"
            where = where if better or worse else "better or worse at none"
            yield f"Of {words.counted(count, noun)}, it was clearly {where}."
        elif rows is not judge.members and rows.sum() == 1 and np.isfinite(codes[rows][0]):
            name = judge.issued.names[row := int(rows.argmax())]
            where = "the catchment itself" if name == "catchment" else name
            but = f", but {_BUTS[outlook.word('withheld', row)]}" if withheld[row] else ""
            yield f"For {where}, it {_VERDICT_WORDS[VERDICTS[int(codes[row])]]}{but}."


def _by_lead(judge: Judge) -> Iterator[str]:
    issued = judge.issued
    others = issued.months if issued.seasons else issued.months[1:]
    leads: dict[str, list[str]] = {}  # By why their "better" is withheld.
    for outlook in others:
        if (standing := judge.network(outlook)).earned == "better":
            leads.setdefault(standing.withheld, []).append(str(outlook.target.lead))
    for position, (withheld, good) in enumerate(sorted(leads.items())):
        ahead = f"{words.joined(good)} month{'s' * (good != ['1'])} ahead"
        subject = "For single months it" if issued.seasons and not position else "It"
        also = " also" * bool(position or issued.headline.network["verdict"] == "better")
        but = f", but {_BUTS[withheld]}" if withheld else ""
        yield f"{subject} has{also} beaten climatology {ahead}{but}."
    if others and not leads:
        which = "For single months" if issued.seasons else "Further ahead"
        yield f"{which} it has not clearly beaten climatology."


def ingredients(outlook: Outlook) -> str:
    """Which components and inputs carried weight."""
    parts = []
    for name, dim, opening in (
        ("weights", "component", "The blend's weights"),
        ("importance", "source", "The fitted signal comes from"),
    ):
        if name in outlook:
            shares = pd.Series(gaps.mean(outlook[name], axis=0), outlook.data[dim].values)
            shown = shares[shares >= 0.005].sort_values(ascending=False, kind="stable")
            named = [f"{_PARTS.get(str(n), n)} {percent(share)}" for n, share in shown.items()]
            if len(named) > (name == "weights"):  # One component alone is no blend.
                parts.append(f"{opening}: {', '.join(named)}.")
    return " ".join(parts)


def model_starts(run: Results) -> str:
    """When the dynamical models' runs began, which is after the last month known."""
    by_start: dict[str, list[str]] = {}
    for model in dynamical_models(run):
        by_start.setdefault(model["start"], []).append(model["name"])
    said = [
        f"{words.few(names)}, "
        + (f"started on {_day(start)}" if start else "with no run for this forecast")
        for start, names in by_start.items()
    ]
    if not said:
        return ""
    text = f"Dynamical model{'s' * (len(dynamical_models(run)) > 1)}: {'; '.join(said)}."
    if run.headline.lead <= 1 and any(by_start):
        text += " A run is published some days after it starts, when the first month has begun."
    return text


def _day(date: str) -> str:
    """A date as in a sentence.

    >>> _day("2018-09-01")
    '1 September 2018'
    """
    return f"{int(date[8:10])} {months.spoken(months.parse(date))}"


def reference(judge: Judge) -> str:
    """The years behind the normal, if the user chose them, and the odds that they make usual."""
    issued = judge.issued
    if not issued.run.dataset.attrs.get("reference"):
        return ""
    what = "Normals, thirds and SPI" if issued.scales else "Normals and thirds"
    text = f"{what} refer to {issued.run.reference}."
    usual = gaps.mean(issued.headline.usual_odds[judge.members], axis=0)
    if abs(usual - 1 / 3).max() >= 0.015:
        begun = " and after such a start" * bool(issued.headline.target.observed_months)
        text += (
            f" Against those years{begun}, the usual odds of the lowest, middle and highest third "
            f"in {issued.headline.name} are {words.few([percent(chance) for chance in usual])}."
        )
    return text


def coverage(run: Results) -> str:
    """The stations that were not forecast in full."""
    status = run.table("stations")["status"]
    if status.tolist() == ["too short"]:
        return "With so short a record, the forecast is climatology's."
    fates = {
        "too short": "too short (climatology only)",
        "closed": "closed (not forecast)",
        "failed": "failed",
    }
    said = []
    for rows, noun in ((run.gauges, words.place(run)), (~run.gauges, "region")):
        counts = status[rows].value_counts().drop("ok", errors="ignore")
        if listing := ", ".join(f"{n:,} {fates.get(fate, fate)}" for fate, n in counts.items()):
            said.append(f"Of {words.counted(int(rows.sum()), noun)}: {listing}.")
    return " ".join(said)
