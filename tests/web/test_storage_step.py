import io
import zipfile

import pandas as pd
import pytest
from made_up_rivers import river
from markupsafe import Markup

import ombros
from ombros.web.app import create_app
from ombros.web.jobs import Jobs
from ombros.web.workspace import Workspace

FLOWS = river(years=12)[["station", "date", "flow"]].rename(columns={"flow": "flow (hm3)"})
RESERVOIRS = b"reservoir,station,capacity,storage\n<b>Lake,Aare,900,400\n"
PLAN = b"reservoir,month,release,alert\n<b>Lake,Jan,%s,300\n"


@pytest.fixture
def page(tmp_path):
    """Gives a client and the address of a finished forecast."""
    workspace = Workspace(tmp_path / "work")
    client = create_app(workspace, Jobs(workspace)).test_client()
    client.get(f"/?key={workspace.key}")

    def finished(**options):
        entry = workspace.create()
        entry.values = {"variable": ["flow"]}
        quick = {"method": "climatology", "leads": 1, "jobs": 1}
        ombros.forecast(FLOWS, variable="flow", out=entry.out, **quick, **options)
        entry.save("done")
        return client, f"/runs/{entry.key}"

    yield finished
    workspace.close()


def send(client, address, **tables):
    data = {name: (io.BytesIO(content), f"{name}.csv") for name, content in tables.items()}
    return client.post(address, data=data, follow_redirects=True).text


def test_a_forecast_leads_to_a_storage_report_and_a_mistake_keeps_the_files(page):
    client, run = page(traces=100)
    step = f"{run}/storage"
    assert f'href="{step}"' in client.get(run).text
    assert "Choose a file under “Plan”" in send(client, step, reservoirs=RESERVOIRS)
    answer = send(client, step, plan=PLAN % b"400")
    assert "Storage outlook: January 1992" in answer
    assert "<b>Lake" not in answer
    table = pd.read_csv(io.BytesIO(client.get(f"{step}/files/storage.csv").data))
    assert table["q50"][1] == pytest.approx(FLOWS["flow (hm3)"][::12].median())
    report = client.get(f"{step}/files/report.html")
    assert "<b>Lake" not in report.text
    assert "style-src 'unsafe-inline'" in report.headers["Content-Security-Policy"]
    packed = zipfile.ZipFile(io.BytesIO(client.get(f"{run}/ombros-out.zip").data))
    assert "storage/out/storage.csv" in packed.namelist()

    answer = Markup(send(client, step, plan=PLAN % b"-4")).striptags()
    assert " plan.csv, line 2, column 'release': '-4' is negative" in answer
    assert client.get(f"{step}/files/report.html").status_code == 404
    assert client.get(f"{run}/files/report.html").status_code == 200


def test_a_run_without_traces_says_which_field_to_fill(page):
    client, run = page()
    answer = client.get(f"{run}/storage").text
    assert f'has no traces. Repeat the forecast with <a href="{run}/settings#traces">' in answer
    assert 'type="file"' not in answer
