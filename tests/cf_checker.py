"""The IOOS compliance checker, at its strictest."""

import functools
from unittest import mock

import netCDF4
from compliance_checker.cf import util
from compliance_checker.cf.cf_1_8 import CF1_8Check
from compliance_checker.suite import CheckSuite

# The checker repeats these searches of the whole file thousands of times.
SEARCHES = [
    "get_auxiliary_coordinate_variables",
    "get_axis_variables",
    "get_latitude_variables",
    "get_longitude_variables",
    "get_time_variable",
    "get_z_variables",
]


def cf_faults(path):
    suite = CheckSuite()
    suite.checkers = {"cf:1.8": CF1_8Check}
    searched_once = {name: functools.cache(getattr(util, name)) for name in SEARCHES}
    with netCDF4.Dataset(path) as file, mock.patch.multiple(util, **searched_once):
        results, crashes = suite.run_all(file, ["cf:1.8"])["cf:1.8"]
    assert len(results) > 10
    failed = [result for result in results if result.value[0] < result.value[1]]
    return [(result.name, result.msgs) for result in failed] + list(crashes)
