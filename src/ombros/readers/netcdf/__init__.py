"""The one decoder of NetCDF, GRIB, CPT's text and xarray objects.

`opening` gives a file's variables, each a `Quantity` with its `Axes`, and `steps` and `runs` date
their values. `gauges` makes records of them, and `ombros.readers.grids` fields and models.
"""
