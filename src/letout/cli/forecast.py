from letout.cli.failures import Failures, tell_of_stale_sources
from letout.cli.options import CONFIG, OUT, STORE, AsOf, Config, Days, Out, Sites, StorePath


def forecast(
    config: Config = CONFIG,
    site: Sites = None,
    out: Out = OUT,
    store: StorePath = STORE,
    as_of: AsOf = None,
    days: Days = 7,
) -> None:
    """Forecast the coming days from what is on disk."""
    from letout.api import forecasting
    from letout.api.project import load
    from letout.core import words

    project, failures = load(config, store, site), Failures()
    forecasts = forecasting.forecast(project, as_of, days, failures)
    written = forecasting.write_forecasts(forecasts, out)
    for found in forecasts:
        print(f"{found.site.name}: {words.counted(len(found.impacts), 'event')} in {words.counted(days, 'day')}")
        for impact in found.impacts:
            event, extra = impact.event, impact.extra
            leaving = f", leaving around {words.roughly(impact.letout[1])}" if impact.letout else ""
            print(
                f"  {words.when(event.start, event.has_time)}  {words.printable(event.title)}: "
                f"about {words.about(extra.middle)} more {found.site.unit} "
                f"({words.about(extra.low)} to {words.about(extra.high)}){leaving}"
            )
        for note in found.notes:
            print(f"  Note: {note}")
    tell_of_stale_sources(project, as_of)
    print(words.wrote(written))
    failures.exit_if_any()
