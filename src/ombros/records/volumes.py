"""``--volume``: a flow as the volume that passes in each month."""

import re
import unicodedata
from dataclasses import dataclass, replace

import numpy as np

from ombros import months
from ombros.errors import SettingsError
from ombros.records.dataset import SUMMED
from ombros.records.records import Records
from ombros.variables import Variable

_CUBIC_FOOT = 0.3048**3
_ACRE_FOOT = 43_560 * _CUBIC_FOOT
# Cubic metres. Letter case is ignored: no river is measured in millilitres or cubic millimetres.
_VOLUMES = {
    r"l|lit(re|er)s?": 1e-3,
    r"m3|kl|cubicmet(re|er)s?": 1.0,
    r"ml|dam3|megalit(re|er)s?": 1e3,
    r"hm3|gl|mm3|mcm|gigalit(re|er)s?": 1e6,
    r"km3|bcm": 1e9,
    r"ft3|cf|cuft|cubicf(oo|ee)t": _CUBIC_FOOT,
    r"af|ac(re)?f(oo|ee)?t": _ACRE_FOOT,
    r"[tk]af": 1e3 * _ACRE_FOOT,
    r"maf": 1e6 * _ACRE_FOOT,
}
_MULTIPLES = {"": 1.0, r"1000|103|thousands?(of)?": 1e3, r"106|1e6|millions?(of)?|mio": 1e6}
_PERIODS_IN_A_DAY = {
    r"s|se[cg]|seconds?": 86_400.0,
    r"min|minutes?": 1440.0,
    r"h|hr|hours?": 24.0,
    r"d|days?|d[ií]a|j|jour": 1.0,
}
_MONTH = r"mo|mon|months?|mes|mois"
_SHORT_FORMS = {
    r"cms|cumecs?": "m3/s",
    r"cusecs?": "ft3/s",
    r"kcfs": "1000ft3/s",
}
_DEPTH = r"(mm|cm|in|inch(es)?)(/\w+|d1|day1?)?"


@dataclass(frozen=True)
class FlowUnit:
    """A volume in cubic metres and, for a rate, how many of its periods make a day."""

    cubic_metres: float
    periods_in_a_day: float | None = None


def parse(text: str) -> FlowUnit | None:
    """The volume, or the volume in a time, that a text names.

    >>> parse("ML/day"), parse("m³ s⁻¹").periods_in_a_day, parse("mm")
    (FlowUnit(cubic_metres=1000.0, periods_in_a_day=1.0), 86400.0, None)
    """
    plain = _plain(text)
    plain = next(
        (full for short, full in _SHORT_FORMS.items() if re.fullmatch(short, plain)), plain
    )
    for multiple, times in _MULTIPLES.items():
        for volume, cubic_metres in _VOLUMES.items():
            amount = f"({multiple})({volume})"
            if re.fullmatch(f"{amount}(/({_MONTH}))?", plain):
                return FlowUnit(times * cubic_metres)
            for period, in_a_day in _PERIODS_IN_A_DAY.items():
                if re.fullmatch(f"{amount}[/p]?({period})1?", plain):
                    return FlowUnit(times * cubic_metres, in_a_day)
    return None


def cubic_metres(text: str) -> float | None:
    """The size of a unit of volume, or None for a rate or anything else.

    >>> cubic_metres("GL"), cubic_metres("ML/month"), cubic_metres("ML/d")
    (1000000.0, 1000.0, None)
    """
    unit = parse(text)
    return unit.cubic_metres if unit and not unit.periods_in_a_day else None


def as_volumes(records: Records, variable: Variable, wanted: str) -> Records:
    """The records with a variable in a unit of volume.

    A mean rate is multiplied by the true length of its month, or of its season, and is an amount
    from then on. A volume only changes its unit, so converting twice does no harm.
    """
    variable = replace(variable, units=variable.units or _unit_in_name(variable.name))
    stated, target = _unit_of(variable, wanted), parse(wanted)
    if target is None:
        raise SettingsError(f"--volume {wanted} is no unit of volume.")
    if records.units_of(variable.name) == wanted:
        return records
    series = records.series[variable.name]
    factor: float | np.ndarray = stated.cubic_metres / target.cubic_metres
    attrs = {"units": wanted}
    note = f"{variable.name} is converted from {variable.units} to {wanted}"
    if stated.periods_in_a_day:
        length = records.season.length if records.season else 1
        days = np.sum([months.days_in(records.axis - back) for back in range(length)], axis=0)
        factor = factor * stated.periods_in_a_day * days
        attrs |= SUMMED
        note += ", by the days in each month"
    converted = series.copy(deep=False, data=series.values * factor).assign_attrs(attrs)
    changed = replace(records, series=records.series.assign({variable.name: converted}))
    return changed.noting([f"{note}."])


def _plain(text: str) -> str:
    lower = unicodedata.normalize("NFKC", text).lower()
    return re.sub(r"[^\w/]|_", "", re.sub(r"\bper\b", "/", lower))


def _unit_in_name(name: str) -> str:
    """The last words of a name such as ``flow_ml_day``, if they are a unit."""
    words = name.split("_")
    endings = (" ".join(words[start:]) for start in range(1, len(words)))
    return next(filter(parse, endings), "")


def _unit_of(variable: Variable, wanted: str) -> FlowUnit:
    name, option = variable.name, f"--volume {wanted}"
    if variable.is_rain:
        raise SettingsError(
            f"{option} is for a river's flow, but the variable is rain. Name the flow's column "
            "with --variable, or leave --volume out."
        )
    if unit := parse(variable.units):
        return unit
    if variable.is_signed:
        raise SettingsError(f"{option} is for a flow, but {name} is a level. Leave --volume out.")
    if not variable.units:
        raise SettingsError(
            f"{option} needs the unit of {name}, and the file states none. Give it, as in "
            f"--units m3/s, or write it in the heading: '{name} (m3/s)'."
        )
    if re.fullmatch(_DEPTH, _plain(variable.units)):
        raise SettingsError(
            f"{option}: {name} is a depth in {variable.units}, and its volume depends on the "
            "basin's area. Leave --volume out, or convert the file: 1 mm on 1 km² is 1 ML."
        )
    raise SettingsError(
        f"{option}: {name} is in '{variable.units}', which is no flow or volume that ombros "
        "knows. It knows m3/s, l/s, cfs, ML/day, m3/day, hm3, ML, GL, acre-feet and m3."
    )
