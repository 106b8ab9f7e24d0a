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
    """The rain has had the first claim, from its reader. What a file states is never replaced."""
    depth, names = units.parse(given), headings.TEMPERATURES if wanted == "temp" else (wanted,)
    rain = [part for part in parts if part.variable == "rain"]
    others = [part for part in parts if part.variable in names and wanted != "rain"]
    if depth and any(part.is_array or units.are_alike(part.units, given) for part in rain):
        notes = [f"{_states(p)}, so --units is not used for it." for p in _unlike(rain, given)]
        if wanted not in headings.TEMPERATURES and any(not part.units for part in others):
            notes.append(
                f"--units {given} is taken as the unit of the rain. To give that of {wanted}, "
                f"write it in its heading, as in '{wanted} ({given})'."
            )
        return notes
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


def _unlike(parts: list[Readings], given: str) -> list[Readings]:
    tables = [
        part for part in parts if not (part.is_array and part.unit)
    ]  # Those settle their own.
    return [part for part in tables if not units.are_alike(part.units, given)]


def _states(part: Readings) -> str:
    return f"{part.label} states the unit of its {part.variable}, {part.units}"


def _described(part: Readings, wanted: str) -> str:
    if part.variable in headings.TEMPERATURES and not units.temperature_scale(part.units):
        return "°C (assumed)"
    return part.units if part.variable in ("rain", wanted) else ""
