"""What ombros reads from the reference files, against the right values and against a pin.

    python benchmarks/readings.py SHARED                      check faults/ and samples/
    python benchmarks/readings.py SHARED --save pin.json      keep what every table gives today
    python benchmarks/readings.py SHARED --compare pin.json   list what has changed since

A pin holds each file's stations, places, months, units, values, flags and notes. The exit status
is 1 if an expected value is missed, or anything in the pin but a note has changed.
"""

import argparse
import csv
import hashlib
import json
import shlex
import sys
from pathlib import Path

import numpy as np

import ombros

TOLERANCE = 0.06  # The expected totals are rounded to a tenth.


def options_of(command_line):
    """Flags such as ``--missing 888 --missing 999`` as keywords."""
    words, given = shlex.split(command_line), {}
    for flag, value in zip(words[::2], words[1::2], strict=True):
        given.setdefault(flag.removeprefix("--").replace("-", "_"), []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in given.items()}


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def expected_cases(shared):
    """Each file that has right values, with its options and its row of ``expected.csv``."""
    for folder in (shared / "faults", shared / "samples"):
        for row in rows_of(folder / "expected.csv"):
            yield folder / row["file"], options_of(row["options"]), row


def pinned_cases(shared):
    """Every table of records, with the options that read it."""
    for path, options, _ in expected_cases(shared):
        yield path, options
    yield shared / "faults" / "bom_resaved", {}
    tables = [*(shared / "networks").glob("*.csv"), *(shared / "daily").glob("*.csv.gz")]
    cases = [(path, {}) for path in sorted(tables) if ".locations" not in path.name]
    cases += [(shared / "demo" / f"{name}.csv", {}) for name in ("colorado", "southern_africa")]
    cases.append((shared / "demo" / "rivers.csv", {"variable": "flow"}))
    for listing in sorted(
        [*shared.glob("benchmark/**/sets.csv"), *shared.glob("rivers/**/sets.csv")]
    ):
        for row in rows_of(listing):
            options = {"variable": row.get("variable", "rain")}
            cases.append((listing.with_name(f"{row['set']}.csv"), options))
    for path, options in cases:
        locations = path.with_name(f"{path.name.partition('.')[0]}.locations.csv")
        yield path, options | ({"locations": locations} if locations.exists() else {})
    benchmark = shared / "benchmark"
    yield benchmark / "ceara.csv", {"predictors": benchmark / "indices.csv"}
    yield benchmark / "seas5.csv", {"known_ahead": benchmark / "seas5.known_ahead.csv"}
    for index in sorted([*shared.glob("*/indices/*"), shared / "demo" / "soi.csv"]):
        yield benchmark / "uk.csv", {"predictors": index}


def outcome(path, options, row):
    """``ok``, ``asks`` or ``WRONG``, and what was found."""
    must = row.get("must", "read")
    try:
        records = ombros.read(path, **options)
    except ombros.OmbrosError as error:
        if must == "refuse":
            return "ok", ""
        asks = must == "read or ask" and " --" in str(error)
        return "asks" if asks else "WRONG", str(error)
    name = options.get("variable", "rain").lower()
    if name not in records:
        return "WRONG", f"no series '{name}' among {', '.join(map(str, records.data_vars))}"
    values = records[name].values
    stations, months, total = len(values), np.isfinite(values).sum(), np.nansum(values)
    is_right = (
        must != "refuse"
        and (stations, months) == (int(row["stations"]), int(row["months"]))
        and np.isclose(total, float(row["total_mm"]), rtol=1e-7, atol=TOLERANCE)
        and abs(np.nanmax(values) - float(row.get("max_mm", np.nanmax(values)))) < TOLERANCE
    )
    if is_right:
        return "ok", ""
    return "WRONG", f"{stations} stations, {months} months, total {total:.1f}"


def check(shared, only):
    cases = [case for case in expected_cases(shared) if only in str(case[0])]
    wrong = 0
    for path, options, row in cases:
        verdict, found = outcome(path, options, row)
        wrong += verdict == "WRONG"
        if verdict != "ok":
            print(f"{verdict:5} {path.name}: {found}")
    print(f"{len(cases) - wrong} of {len(cases)} hold.")
    return wrong


def described(data):
    """A variable's shape, units and values, in few enough words to compare by eye."""
    values = data.values
    if values.dtype.kind in "fiu":
        values = values.astype(float).round(5) + 0.0
        summary = f"{np.isfinite(values).sum()} values, total {np.nansum(values):.2f}"
        content = np.nan_to_num(values, nan=-1e30).tobytes()
    else:
        texts = [str(item) for item in values.ravel()]
        summary, content = " to ".join(texts[:1] + texts[-1:]), "\n".join(texts).encode()
    digest = hashlib.sha256(content).hexdigest()[:10]
    return f"{values.shape} [{data.attrs.get('units', '')}] {summary} {digest}"


def reading(path, options, shared):
    try:
        records = ombros.read(path, **options)
    except ombros.OmbrosError as error:
        return {"refused": "yes", "notes": [str(error).replace(f"{shared}/", "")]}
    notes = json.loads(records.attrs.get("ombros_notes", "[]"))
    series = {str(name): described(records[name]) for name in records.variables}
    return series | {"notes": [note.replace(f"{shared}/", "") for note in notes]}


def pin(shared, only):
    readings = {}
    for path, options in pinned_cases(shared):
        given = [f"{name}={value}" for name, value in options.items() if name != "locations"]
        case = " ".join([str(path), *given]).replace(f"{shared}/", "")
        if only in case:
            readings[case] = reading(path, options, shared)
    return readings


def compare(before, now, *, with_notes):
    changed = set()
    for case in sorted(before.keys() & now.keys()):
        for name in sorted(before[case].keys() | now[case].keys()):
            old, new = before[case].get(name), now[case].get(name)
            if old != new and (with_notes or name != "notes"):
                print(f"{case}: {name}\n    was {old}\n    now {new}")
            if old != new and name != "notes":
                changed.add(case)
    print(f"{len(now) - len(changed)} of {len(now)} readings are unchanged.")
    return len(changed)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shared", type=Path, help="the folder that holds faults/ and samples/")
    parser.add_argument("--save", type=Path, metavar="PIN")
    parser.add_argument("--compare", type=Path, metavar="PIN")
    parser.add_argument("--notes", action="store_true", help="also list the notes that changed")
    parser.add_argument("--only", default="", metavar="TEXT", help="the cases that hold this text")
    arguments = parser.parse_args()
    shared = arguments.shared.resolve()
    if arguments.save:
        arguments.save.write_text(json.dumps(pin(shared, arguments.only), indent=1))
        return 0
    if arguments.compare:
        before = json.loads(arguments.compare.read_text())
        return compare(before, pin(shared, arguments.only), with_notes=arguments.notes)
    return check(shared, arguments.only)


if __name__ == "__main__":
    sys.exit(1 if main() else 0)
