"""The stations' series, from any mix of files, objects and records that were read before."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ombros.readers import adopting, repeating
from ombros.readers.options import ReadOptions
from ombros.readers.series import read_series
from ombros.readers.source import sources
from ombros.records.records import Records


def read_network(
    options: ReadOptions, objects: Sequence[Any], side_files: Collection[Path]
) -> Records:
    """``options.files`` and the objects, as one network. A folder's ``side_files`` are skipped."""
    side = {path.resolve() for path in side_files}
    fresh, earlier = [item for item in objects if not adopting.is_records(item)], []
    for item in filter(adopting.is_records, objects):
        credit = repeating.object_credit(item, "files")
        earlier.append(adopting.adopted(item).noting(sources=[credit]))
    for source in sources(options.files, options.encoding):
        if not source.named and Path(source.label).resolve() in side:
            continue
        if (saved := adopting.saved_records(source)) is None:
            fresh.append(source)
        else:
            credit = source.credit("ombros records")
            earlier.append(adopting.adopted(saved).noting(sources=[credit]))
    if not fresh and len(earlier) == 1:
        return adopting.cleaned(earlier[0], options)
    joined = read_series(fresh, list(map(adopting.contents_of, earlier)), options)
    for records in earlier:
        joined = _with_all_else(joined, records)
    return joined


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
        feeds=joined.feeds + earlier.feeds,
        delays={**joined.delays, **earlier.delays},
    )
