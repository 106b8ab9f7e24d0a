"""Records that were read before are cleaned and joined as a file's values are."""

import numpy as np
import pandas as pd
import xarray as xr
from made_up import gauges, values

import ombros
from ombros.records.dataset import listed

RAIN = gauges(2, 12)


def test_a_net_inflow_in_hm3_is_the_same_from_its_records(read):
    rows = "".join(f"2001-{month:02d},{month - 6.5}\n" for month in range(1, 13))
    records = read(f"date,inflow (hm3)\n{rows}", variable="inflow")
    again = ombros.read(records, variable="inflow")
    assert again["inflow"].values[0].tolist() == (np.arange(1, 13) - 6.5).tolist()
    assert listed(again, "notes") == listed(records, "notes")


def test_reading_records_again_changes_nothing():
    records = ombros.read(RAIN.assign(tmax=20.5, tmin=8.0, wind=3.0))
    again = ombros.read(records)
    xr.testing.assert_equal(again, records)
    assert list(again.data_vars) == list(records.data_vars)
    assert "temp" not in ombros.read(records.drop_vars("temp"))


def test_an_update_joins_the_records_of_its_gauge(read, tmp_path):
    dates = pd.period_range("2001-01", periods=12, freq="M", name="date")
    records = read(pd.Series(888, dates, name="rain")[:1].reindex(dates, fill_value=5).to_csv())
    (tmp_path / "update.csv").write_text("date,rain\n2002-01,888\n2002-02,7\n")
    joined = ombros.read([records, tmp_path / "update.csv"], missing=888)
    assert joined["station"].values.tolist() == ["gauge"]
    assert [values(joined).get(month) for month in ("2001-01", "2002-01", "2002-02")] == [
        888,
        None,
        7,
    ]
