import io
import time
import zipfile

import pytest
from made_up import gauges

from ombros.web.app import create_app
from ombros.web.jobs import Jobs

RAIN = gauges(1, 8).to_csv(index=False).encode()


@pytest.fixture
def client(tmp_path):
    jobs = Jobs(tmp_path)
    yield create_app(jobs).test_client()
    jobs.cancel_all()


def upload(client, data=RAIN, name="rain.csv", **fields):
    return client.post("/read", data={"files": (io.BytesIO(data), name), **fields})


def finished(client, run):
    for _ in range(1200):
        if (state := client.get(f"{run}/status").json["state"]) != "running":
            break
        time.sleep(0.2)
    return state


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(client, headers):
    assert client.post("/read", data={"demo": "yes"}, headers=headers).status_code == 403
    assert (
        client.post(
            "/read", data={"demo": "yes"}, headers={"Origin": "http://localhost"}
        ).status_code
        == 303
    )


def test_a_bad_file_gets_its_message_beside_the_form(client, tmp_path):
    answer = upload(client, b"date,rain\n2000-01,<b>\n", "../../a.csv")
    assert answer.status_code == 400
    assert ">a.csv, line 2" in answer.text
    assert "&lt;b&gt;" in answer.text
    assert "<form" in answer.text
    assert not list(tmp_path.iterdir())


def test_uploads_are_limited(client):
    client.application.config["MAX_CONTENT_LENGTH"] = 500
    answer = upload(client)
    assert (answer.status_code, "use the command line" in answer.text) == (413, True)


def test_what_was_read_is_shown_in_the_chosen_unit(client):
    data = b"date,rain\n" + b"".join(b"2000-%02d,10\n" % month for month in range(1, 13))
    page = client.get(upload(client, data, "تبریز.csv", units="in").location).text
    assert "3,048 mm a year" in page
    assert "<td>تبریز</td>" in page


def test_a_failed_or_cancelled_job_leaves_the_server_working(client):
    records = upload(client).location
    assert "--leads is" in client.post(records, data={"kind": "forecast", "leads": "99"}).text
    failed = client.post(records, data={"kind": "iran", "end": "1981-01"}).location
    cancelled = client.post(records, data={"kind": "malaysia"}).location
    client.post(f"{cancelled}/cancel")
    done = client.post(
        records, data={"kind": "forecast", "method": "linear", "leads": "1"}
    ).location
    assert [finished(client, run) for run in (failed, cancelled, done)] == [
        "failed",
        "cancelled",
        "done",
    ]
    assert "a study needs 40" in client.get(failed).text
    assert (
        "forecast.xlsx"
        in zipfile.ZipFile(io.BytesIO(client.get(f"{done}/ombros-out.zip").data)).namelist()
    )
    assert client.get(f"{done}/files/..%2Fsettings.toml").status_code == 404
