import csv
import tomllib

import pytest
from support.feeds import write_feed
from support.forecasts import forecast_of, show
from support.manual import blocks, commands, page

from letout.analysis.service.planner import plan_service
from letout.core.settings.service import RouteSettings, ServiceSettings


def test_when_the_examples_are_run_then_they_plan_the_real_and_the_supposed_week(letout, checkout, monkeypatch, capsys):
    for command in commands("plans"):
        done = letout(*command)
        assert done.returncode == 0, done.stderr
    real, supposed = (
        {row["title"] for row in csv.DictReader((checkout / folder / "plan.csv").read_text().splitlines())}
        for folder in ("out", "out/what_if")
    )
    assert real
    assert supposed - real == {"Farewell concert"}
    assert "Farewell concert is added" in done.stdout
    assert "This is not the real plan" in (checkout / "out/what_if/what_if.html").read_text(encoding="utf-8")

    monkeypatch.chdir(checkout)
    exec(blocks("plans", "python")[0], {})
    assert "Farewell concert" in capsys.readouterr().out


@pytest.mark.parametrize("block", blocks("plans", "toml"))
def test_when_the_example_settings_are_used_then_departures_are_planned(block, tmp_path):
    service = tomllib.loads(block)["sites"]["arena"]["service"]
    if "gtfs" in service:
        service["gtfs"] = write_feed(tmp_path / service["gtfs"])
    assert plan_service(forecast_of(show(), service=service, paths=100)).events[0].vehicles > 0


def test_when_a_setting_exists_then_the_page_names_it():
    keys = (*ServiceSettings.model_fields, *RouteSettings.model_fields)
    assert [key for key in keys if f"`{key}`" not in page("plans")] == []
