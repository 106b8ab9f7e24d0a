"""What is said of rivers and wells alone."""

from collections.abc import Iterator

import numpy as np

from ombros.report.catalogue.wording import Wording
from ombros.results import flows
from ombros.results.issued import Outlook
from ombros.results.places import Places


def forecast_of_one(wording: Wording, outlook: Outlook, row: int) -> Iterator[str]:
    """A flow's median against the usual one, and its exceedance values."""
    language, values = wording.language, flows.exceeded(outlook, row)
    _ = language.gettext
    if np.isfinite(share := outlook.share_of_median[row]):
        yield _(
            "The median forecast, {value}, is {share} of the past years' median, {median}.",
            value=wording.measured(values[0.5]),
            share=language.percent(share),
            median=wording.measured(outlook.normal_median[row]),
        )
    # Nothing at all is reached with any chance, so it goes unsaid.
    reached = [
        f"{wording.measured(value)} ({language.percent(chance)})"
        for chance, value in values.items()
        if wording.written(value) != wording.written(0)
    ]
    if reached:
        yield _("Chance of exceeding each value: {values}.", values=language.listed(reached))


def now(wording: Wording, places: Places | None = None) -> str:
    """Where some places stand at the origin; by default, `Places.subject`. "" if none is told."""
    language, issued = wording.language, wording.issued
    _, places = language.gettext, places or Places.subject(issued.run)
    if not (standings := flows.standings(issued, places)):
        return ""

    def detail(row: int) -> str:
        standing = standings[row]
        parts = {
            "value": wording.measured(standing.value),
            "percentile": language.number(standing.percentile, 0),
        }
        if against := _against_median(wording, standing):
            return _("{value}, {against}, percentile {percentile}", against=against, **parts)
        return _("{value}, percentile {percentile}", **parts)

    month, rows = language.month(issued.origin), list(standings)
    if len(places) == 1:
        return _("Observed in {month}: {standing}.", month=month, standing=detail(rows[0]))
    named = wording.names(rows, detail)
    return _(
        "Observed in {month}, the lowest percentile first: {places}.", month=month, places=named
    )


def _against_median(wording: Wording, standing: flows.Standing) -> str:
    _ = wording.language.gettext
    if wording.issued.variable.kind == "level":
        departure = wording.with_units(wording.departure(standing.value - standing.median))
        return _("{departure} from the median", departure=departure)
    return wording.of_median(standing.share_of_median)
