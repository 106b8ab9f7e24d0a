"""Which variables of a file are read."""

import re
from dataclasses import replace

from ombros.errors import RecordError
from ombros.readers import headings, units
from ombros.readers.netcdf import rain_unit
from ombros.readers.netcdf.quantity import Quantity
from ombros.readers.options import ReadOptions
from ombros.readers.tables.choices import assigned
from ombros.readers.tables.other_series import own_name, variable_name
from ombros.readers.tables.subject import other_than_rain
from ombros.readers.tables.table import NotATableError, listed, option

_ANCILLARY = re.compile(r"\b(err(or)?|uncertainty|count|number of|mask|weights?|std\w*|anom\w*)\b")


def measured(found: list[Quantity]) -> list[Quantity]:
    """The dated quantities, for use as predictors, less their errors, counts and anomalies."""
    dated = [q for q in found if q.axes.time is not None or q.axes.start is not None]
    most_dims = max((q.array.ndim for q in dated), default=0)
    fullest = [q for q in dated if q.array.ndim == most_dims]
    return [q for q in fullest if not _ANCILLARY.search(q.words)] or fullest


def one_by_one(quantity: Quantity) -> list[Quantity]:
    """Series without places, as in CPT's files of indices, are each a quantity of its own."""
    if "station" not in quantity.sizes or quantity.has_place:
        return [quantity]
    series = {str(s["station"].item()): s for s in quantity.array.transpose("station", ...)}
    return [
        replace(quantity, data=s.to_dataset(name=name), name=name) for name, s in series.items()
    ]


def series_of(found: list[Quantity], options: ReadOptions, *, is_lone: bool) -> dict[str, Quantity]:
    """The variables under the names that they have in records.

    Parameters
    ----------
    is_lone
        Whether the file is of a kind that holds one quantity, and often does not say which.
    """
    wanted, given = variable_name(options.variable), assigned(options)
    value = given.get("value")
    series = {}
    if wanted != "rain" and value and (called := _called(found, value)):
        series[wanted] = called[0]
    elif wanted != "rain" and options.wide and len(found) == 1:
        series[wanted] = found[0]
    rest = [q for q in found if q not in series.values()]
    if asked := given.get("rain") or options.rain_column or (value if wanted == "rain" else None):
        rain = _called(rest, asked)
    else:
        rain = _rainfall(rest) or [q for q in rest if is_lone and q.could_be_rain]
    if len(rain) > 1:
        raise RecordError(_question(found, "rain", rain[0].path))
    if rain and (statistic := rain_unit.other_statistic(rain[0])):
        raise NotATableError(
            f"{rain[0].label}: by its cell_methods, '{rain[0].name}' is a {statistic} over time, "
            "and not totals of rain."
        )
    if rain:
        series["rain"] = rain[0]
    for quantity in (q for q in rest if q not in rain):
        usual = variable_name(quantity.name)
        series.setdefault(
            own_name(quantity.name) if usual in ("rain", *series) else usual, quantity
        )
    return series


def refuse_unknown(found: list[Quantity], options: ReadOptions) -> None:
    """Stop at an option that names none of the variables of all the files."""
    asked = {f"--columns {role}=": assigned(options).get(role) for role in ("value", "rain")}
    for flag, name in (asked | {"--rain-column ": options.rain_column}).items():
        if name and not _called(found, name):
            raise RecordError(
                f"{flag}{name}: {found[0].label} has no such variable. It has: {_listed(found)}."
            )


def not_found(found: list[Quantity], label: str, options: ReadOptions) -> NotATableError:
    """The error for a file that lacks what is looked for."""
    if not found:
        return NotATableError(f"{label} holds no variable of numbers.")
    return NotATableError(_question(found, variable_name(options.variable), "NAME"))


def _question(found: list[Quantity], wanted: str, example: str) -> str:
    label, names = found[0].label, _listed(found)
    if wanted != "rain":
        return (
            f"{label}: which variable is the {wanted}? Choose from: {names}, as in "
            f"{option('--columns', f'value={example}')}."
        )
    return (
        f"{label}: which variable is the rainfall? Choose with --rain-column from: {names}, as in "
        f"{option('--rain-column', example)}. Name any other quantity with --variable."
    )


def _listed(found: list[Quantity]) -> str:
    return listed(list(dict.fromkeys(quantity.path for quantity in found)), 30)


def _called(found: list[Quantity], name: str) -> list[Quantity]:
    by_path = [quantity for quantity in found if quantity.path == name.strip("/")]
    return by_path or [quantity for quantity in found if quantity.name.lower() == name.lower()]


def _rainfall(found: list[Quantity]) -> list[Quantity]:
    """The variables that are rainfall by their names or, failing that, by their descriptions."""

    def says_rain(quantity: Quantity, attribute: str) -> bool:
        return headings.role(quantity.attribute(attribute)) == "rain"

    def says_otherwise(quantity: Quantity) -> bool:
        return any(other_than_rain(quantity.attribute(a)) for a in ("long_name", "standard_name"))

    possible = [quantity for quantity in found if not says_otherwise(quantity)]
    named = [
        q for q in possible if headings.role(q.name) == "rain" or says_rain(q, "standard_name")
    ]
    rain = named or [q for q in possible if says_rain(q, "long_name")]
    totals = [q for q in rain if not rain_unit.other_statistic(q) and not units.is_foreign(q.units)]
    return totals or rain[:1]
