"""How many people an event will put on the street, when, and why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from letout.api.backtesting import backtest as backtest
    from letout.api.benchmarking import benchmark as benchmark
    from letout.api.benchmarking import fused_table as fused_table
    from letout.api.benchmarking import paper_project as paper_project
    from letout.api.catalogue import events as events
    from letout.api.checking import check as check
    from letout.api.counting import count as count
    from letout.api.explaining import cause_table as cause_table
    from letout.api.explaining import explain as explain
    from letout.api.explaining import hotspot_table as hotspot_table
    from letout.api.extraction import extract as extract
    from letout.api.forecasting import forecast as forecast
    from letout.api.forecasting import forecast_table as forecast_table
    from letout.api.forecasting import impact_table as impact_table
    from letout.api.frames import from_frames as from_frames
    from letout.api.infill import infill as infill
    from letout.api.nightly import run as run
    from letout.api.patterns import patterns as patterns
    from letout.api.patterns import write_patterns as write_patterns
    from letout.api.planning import plan as plan
    from letout.api.planning import plan_table as plan_table
    from letout.api.project import load as load
    from letout.api.scraping import scrape as scrape
    from letout.api.what_if import what_if as what_if
    from letout.core.errors import InputError as InputError
    from letout.core.errors import LetoutError as LetoutError

# Each is imported when first used, so that `letout --help` need not wait for pandas.
_MODULES = {
    "InputError": "core.errors",
    "LetoutError": "core.errors",
    "backtest": "api.backtesting",
    "benchmark": "api.benchmarking",
    "cause_table": "api.explaining",
    "check": "api.checking",
    "count": "api.counting",
    "events": "api.catalogue",
    "explain": "api.explaining",
    "extract": "api.extraction",
    "forecast": "api.forecasting",
    "forecast_table": "api.forecasting",
    "from_frames": "api.frames",
    "fused_table": "api.benchmarking",
    "hotspot_table": "api.explaining",
    "impact_table": "api.forecasting",
    "infill": "api.infill",
    "load": "api.project",
    "paper_project": "api.benchmarking",
    "patterns": "api.patterns",
    "plan": "api.planning",
    "plan_table": "api.planning",
    "run": "api.nightly",
    "scrape": "api.scraping",
    "what_if": "api.what_if",
    "write_patterns": "api.patterns",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'letout' has no attribute '{name}'")
    return getattr(import_module(f"letout.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
