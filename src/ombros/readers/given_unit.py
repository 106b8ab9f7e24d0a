"""``--units``, which must serve the rain or the variable to forecast, and assumed units."""

from ombros.errors import RecordError, SettingsError
from ombros.readers import headings, units
from ombros.readers.options import ReadOptions
from ombros.readers.readings import Contents, Readings
from ombros.readers.tables.other_series import variable_name


def settle_units(contents: list[Contents], options: ReadOptions) -> list[str]:
    """Give ``--units`` to what lacks a unit, and put each file's units into words."""
    fresh = [content for content in contents if not content.is_checked]
    parts = [part for content in fresh for part in content.readings]
    wanted = variable_name(options.variable)
    notes = _applied(options.units, parts, wanted) if options.units and parts else []
    for content in fresh:
        described = [_described(part, wanted) for part in content.readings]
        content.units = ", ".join(dict.fromkeys(filter(None, described)))
    return notes


def _applied(given: str, parts: list[Readings], wanted: str) -> list[str]:
    """The rain has had the first claim, from its reader. A table's own unit is never replaced."""
    depth, names = units.parse(given), headings.TEMPERATURES if wanted == "temp" else (wanted,)
    rain = [part for part in parts if part.variable == "rain"]
    others = [part for part in parts if part.variable in names and wanted != "rain"]
    if depth and len(_unlike(rain, given)) < len(rain):
        notes = [f"{_states(p)}, so --units is not used for it." for p in _unlike(rain, given)]
        if wanted not in headings.TEMPERATURES and any(not part.units for part in others):
            notes.append(
                f"--units {given} is taken as the unit of the rain. To give that of {wanted}, "
                f"write it in its heading, as in '{wanted} ({given})'."
            )
        return notes
    if depth and rain and all(p.is_array for p in rain) and all(p.units for p in others):
        return [_relabel(part, depth) for part in rain]
    if not others:
        units.require(given, "--units")
    elif wanted in headings.TEMPERATURES and not units.temperature_scale(given):
        raise SettingsError(f"--units {given} is no unit of temperature. Give C, F or K.")
    for part in others:
        part.units = part.units or given
    unlike = _unlike(others or rain, given)
    if unlike and len(unlike) == len(others or rain):
        raise RecordError(
            f"{_states(unlike[0])}, but --units says {given}. Leave --units out or, if the file is "
            "wrong, correct its unit."
        )
    return [f"{_states(part)}, so --units is not used for it." for part in unlike]


def _relabel(part: Readings, unit: units.Unit) -> str:
    """Replace the unit in an attribute, which is hard to correct, and give a note of it."""
    note = f"{_states(part)}, but it is read as {unit.name}, as asked."
    part.unit, part.units = unit, unit.name
    return note


def _unlike(parts: list[Readings], given: str) -> list[Readings]:
    return [part for part in parts if not _is_in(part, given)]


def _is_in(part: Readings, given: str) -> bool:
    if part.unit is None or (depth := units.parse(given)) is None:
        return units.are_alike(part.units, given)
    is_other_period = part.timing.months > 1 and part.unit.is_per_month != depth.is_per_month
    return part.unit.same_as(depth) and not is_other_period


def _states(part: Readings) -> str:
    return f"{part.label} states the unit of its {part.variable}, {part.units}"


def _described(part: Readings, wanted: str) -> str:
    if part.variable in headings.TEMPERATURES and not units.temperature_scale(part.units):
        return "°C (assumed)"
    return part.units if part.variable in ("rain", wanted) else ""
