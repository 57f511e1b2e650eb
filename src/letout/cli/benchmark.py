from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from letout.cli.failures import PARTLY_DONE
from letout.cli.options import CONFIG, OUT, STORE, AsOf, CountsDelay, Out, Sites, StorePath
from letout.core.errors import InputError, LetoutError

MODELS = "A name, a group (default, peers, published, all) or your own FILE.py:CLASS. May be repeated."
ABLATIONS = "history, weather, times, types, text, shuffled, no-cues, or ladder for all. May be repeated."


def benchmark(
    config: Annotated[
        Path | None,
        Option("--config", "-c", metavar="FILE", help="The settings file. Default: letout.toml, or else --paper."),
    ] = None,
    paper: Annotated[
        bool, Option("--paper", help="Use the New York data of Rodrigues et al., downloading it.")
    ] = False,
    data: Annotated[Path | None, Option(metavar="DIR", help="Read that paper's files from this folder.")] = None,
    site: Sites = None,
    model: Annotated[list[str] | None, Option(metavar="NAME", help=MODELS)] = None,
    protocol: Annotated[list[str] | None, Option(metavar="NAME", help="nightly or daily. Default: both.")] = None,
    ablation: Annotated[list[str] | None, Option(metavar="NAME", help=ABLATIONS)] = None,
    first_day: Annotated[str | None, Option("--from", metavar="DAY", help="The first test day.")] = None,
    last_day: Annotated[str | None, Option("--to", metavar="DAY", help="The last test day, included.")] = None,
    train_from: Annotated[str | None, Option(metavar="DAY", help="The first day of the training split.")] = None,
    validate_from: Annotated[str | None, Option(metavar="DAY", help="The first day of the validation split.")] = None,
    lead: Annotated[int, Option(metavar="DAYS", min=1, max=14, help="Forecast this far ahead.")] = 1,
    counts_delay: CountsDelay = 0,
    refit_days: Annotated[int | None, Option(metavar="DAYS", min=1, help="Refit every model this often.")] = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**32 - 1, help="For the models that take one.")] = 0,
    encoder: Annotated[str | None, Option(metavar="MODEL", help="Another sentence-transformers encoder.")] = None,
    export: Annotated[bool, Option("--export", help="Also write the fused table, with its splits.")] = False,
    out: Out = OUT,
    store: StorePath = STORE,
    as_of: AsOf = None,
) -> None:
    """Compare models on public data, or on your own sites."""
    from letout.api import benchmarking
    from letout.api.project import load
    from letout.report.leaderboard import leaderboard_text

    if config and (paper or data):
        raise InputError("-c names your own sites, and --paper and --data the paper's: give one or the other")
    if paper or data or not (config or CONFIG.exists()):
        print("Using the New York taxi data of Rodrigues, Markou and Pereira (2019).", flush=True)
        project = benchmarking.paper_project(data, store, site)
    else:
        project = load(config or CONFIG, store, site)
    shared: dict[str, Any] = {
        "first_day": first_day,
        "last_day": last_day,
        "train_from": train_from,
        "validate_from": validate_from,
        "encoder": encoder,
        "as_of": as_of,
    }
    result = benchmarking.benchmark(
        project,
        _split(model) or ["default"],
        protocols=_split(protocol) or ["nightly", "daily"],
        ablations=_split(ablation),
        lead=lead,
        counts_delay=counts_delay,
        refit_days=refit_days,
        seed=seed,
        say=lambda line: print(line, flush=True),
        **shared,
    )
    if result.leaderboard.empty:
        raise LetoutError("no model could be run")
    written = benchmarking.write_benchmark(result, out)
    if export:
        written.append(benchmarking.write_fused_table(benchmarking.fused_table(project, **shared), out))
    print(f"\n{leaderboard_text(result)}\n\nWrote {', '.join(path.name for path in written)} in {out}")
    if result.failures:
        raise Exit(PARTLY_DONE)


def _split(options: list[str] | None) -> list[str]:
    return [name.strip() for option in options or () for name in option.split(",") if name.strip()]
