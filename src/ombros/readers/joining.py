"""The stations' series, from any mix of files, objects and records that were read before."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ombros.readers import adopting, repeating
from ombros.readers.cf import arrays
from ombros.readers.options import ReadOptions
from ombros.readers.rainfall import Rainfall, credit, read_rainfall
from ombros.readers.seasons.totals import Totals
from ombros.readers.source import Source
from ombros.records import attributes, edge
from ombros.records.records import Credit, Records


def read_series(
    options: ReadOptions, objects: Sequence[Any], side_files: Collection[Path]
) -> Records:
    """``options.files`` and the objects, as one network. A folder's ``side_files`` are skipped."""
    totals, monthly = Totals(options), []
    earlier: list[Records] = []
    for item in objects:
        if adopting.is_records(item):
            earlier.append(adopting.adopted(item, options))
        elif not totals.claim_object(item):
            monthly.append(item)

    def claim(source: Source) -> bool:
        if (saved := adopting.saved_records(source)) is None:
            return totals.claim(source)
        earlier.append(adopting.adopted(saved, options))
        totals.sources.append(credit(source, "ombros records"))
        return True

    read = Rainfall()
    if monthly or options.files or not (totals.parts or earlier):
        read = read_rainfall(options, monthly, side_files=side_files, claim=claim)
    parts = [records.series.assign_attrs(attributes.layout(records)) for records in earlier]
    parts += totals.parts if read.records is None else [*totals.parts, read.records]
    joined = edge.from_dataset(arrays.combine(parts))
    for records in earlier:
        joined = _with_all_else(joined, records)
    sources = [Credit(**entry) for entry in read.sources + totals.sources]
    return joined.noting(read.notes + totals.notes, _credits(sources, objects))


def _with_all_else(joined: Records, earlier: Records) -> Records:
    """The joined series with what earlier records held beside theirs."""
    return replace(
        joined.noting(earlier.notes, earlier.sources),
        boundary=joined.boundary or earlier.boundary,
        regions=joined.regions or earlier.regions,
        indices=joined.indices + earlier.indices,
        tables=joined.tables + earlier.tables,
        fields=joined.fields + earlier.fields,
        models=joined.models + earlier.models,
        delays={**joined.delays, **earlier.delays},
    )


def _credits(sources: list[Credit], objects: Sequence[Any]) -> list[Credit]:
    """The files, and then the objects. A reader says how it read an object, but has no hash."""
    credits = [source for source in sources if source.sha256]
    unhashed = [source for source in sources if not source.sha256]
    for item in objects:
        read_as = next((source for source in unhashed if source.file == type(item).__name__), None)
        if read_as:
            unhashed.remove(read_as)
        credits.append(repeating.object_credit(item, "files", read_as))
    return credits
