"""The origin of records that hold one season a year. They cannot show it themselves."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ombros import months
from ombros.errors import SettingsError
from ombros.gridded import DynamicalModel
from ombros.readers import origin
from ombros.readers.predictors.gathering import Inputs
from ombros.records.records import Records
from ombros.targets import Season


def cut(
    records: Records, variable: str, season: Season, start: int, end: int, *, is_given: bool
) -> Records:
    """The totals up to an origin. The axis begins a year early, for the first season's inputs."""
    if _under_way(season, end):
        raise SettingsError(
            f"--end {months.label(end)} falls inside {season}, but the records hold only whole "
            f"seasons. Give --end {months.label(outside(season, end))} or earlier."
        )
    held = records.axis[origin.known_months(records, variable).any(axis=0)]
    kept = held[(held - season.length + 1 >= start) & (held <= end)]
    if not kept.size and not is_given and held[0] > end:
        raise SettingsError(
            f"The predictors end in {months.spoken(end)}, before the first season does."
        )
    if not kept.size:
        raise origin.nothing_left(held)
    inside = records.series.sel(time=slice(*months.to_dates(kept[[0, -1]])))
    whole = months.to_dates(np.arange(kept[0] - 12, end + 1))
    return replace(records, series=inside.reindex(time=whole, fill_value={"flags": 0}))


def latest_allowed(records: Records, variable: str, season: Season, found: Inputs) -> int:
    """The latest origin that the inputs allow, outside the season itself.

    Within a year of the latest start, the origin that most models share wins. Without a model it
    is the last month in which every index and field is up to date, but for those that ended a year
    or more before the others. With no input at all, it is the eve of the next season.
    """
    starts = [table.origins for table in found.tables]
    starts += [_serving(model, season) for model in (*records.models, *found.models)]
    shared = Counter(int(o) for origins in starts for o in origins if not _under_way(season, o))
    if shared:
        recent = [month for month in shared if month > max(shared) - 12]
        return max(recent, key=lambda month: (shared[month], month))
    observed = records.observed + found.indices + found.fields
    ends = [int(series.months[-1]) + series.delay for series in observed if len(series.months)]
    current = [end for end in ends if end > max(ends) - 12]
    last_total = int(records.axis[origin.known_months(records, variable).any(axis=0)][-1])
    month = min(current, default=last_total + 12 - season.length)
    return outside(season, min(month, max(origin.last_finished_month(), last_total)))


def outside(season: Season, month: int) -> int:
    """The month or, if the season is under way then, its eve."""
    return month - season.after(month).observed_months


def _serving(model: DynamicalModel, season: Season) -> np.ndarray:
    """The origins from which a model reaches the season, or all of them if none does."""
    reaching = [month for month in model.origins if model.reaches(season.after(int(month)))]
    return np.array(reaching) if reaching else model.origins


def _under_way(season: Season, month: int) -> bool:
    return season.after(int(month)).observed_months > 0
