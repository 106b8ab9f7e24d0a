"""What a run found, as stored in ``results.nc`` and as tables."""

from ombros.results.results import Results

__all__ = ["Results"]
