from typing import Annotated

from typer import Option

from letout.cli.failures import Failures, tell_of_stale_sources
from letout.cli.options import CONFIG, OUT, STORE, AsOf, Config, CountsDelay, FirstDay, LastDay, Out, Sites, StorePath


def backtest(
    first_day: FirstDay,
    last_day: LastDay,
    config: Config = CONFIG,
    site: Sites = None,
    out: Out = OUT,
    store: StorePath = STORE,
    as_of: AsOf = None,
    origin: Annotated[str, Option(metavar="HH:MM", help="When each day's forecast is made.")] = "04:00",
    lead: Annotated[
        int, Option(metavar="DAYS", min=1, max=14, help="Forecast this far ahead; 1 is the coming day.")
    ] = 1,
    counts_delay: CountsDelay = 0,
    refit_days: Annotated[
        int | None, Option(metavar="DAYS", min=1, help="Refit this often. Default: when the history has grown.")
    ] = None,
) -> None:
    """Replay one forecast a day, and score them against the counts."""
    from letout.api import backtesting
    from letout.api.project import load
    from letout.core import words

    project, failures = load(config, store, site), Failures()
    result = backtesting.backtest(
        project,
        first_day,
        last_day,
        origin=origin,
        lead=lead,
        counts_delay=counts_delay,
        refit_days=refit_days,
        as_of=as_of,
        on_failure=failures,
    )
    written = result.write(out)
    for name, scores in result.scores.items():
        print(name)
        for part, label in (("all", "all slots"), ("events", "event slots")):
            if (found := scores[part])["slots"]:
                print(
                    f"  {found['slots']:>7,} {label:<11}  MAE {found['mae']:,.2f}  pinball {found['pinball']:,.2f}  "
                    f"{words.percent(found['coverage80'])} inside the 80% band"
                )
        for note in scores["notes"]:
            print(f"  Note: {note}")
    tell_of_stale_sources(project, as_of)
    print(words.wrote(written))
    failures.exit_if_any()
