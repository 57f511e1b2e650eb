from typer import Exit

from letout.cli.failures import PARTLY_DONE
from letout.cli.options import CONFIG, OUT, STORE, AsOf, Config, Out, Sites, StorePath
from letout.core.errors import InputError


def check(
    config: Config = CONFIG, site: Sites = None, out: Out = OUT, store: StorePath = STORE, as_of: AsOf = None
) -> None:
    """Say what was read from each input, and what is wrong with it."""
    from itertools import groupby

    from letout.api import checking
    from letout.api.project import load
    from letout.core.words import counted, printable

    checks = checking.check(load(config, store, site), as_of)
    for site_id, inputs in groupby(checks, lambda found: found.site):
        print(printable(site_id))
        for found in inputs:
            print(" ", printable(f"{found.setting} {found.name}".strip() + f": {found.summary}"))
            for level, messages in (("warning", found.warnings), ("error", found.errors)):
                for message in messages:
                    print(f"    {level}: {printable(message)}")
    errors, warnings = sum(len(found.errors) for found in checks), sum(len(found.warnings) for found in checks)
    print(f"{counted(errors, 'error')}, {counted(warnings, 'warning')}", flush=True)
    if bad := [error for found in checks if not found.unreachable for error in found.errors]:
        raise InputError(printable(bad[0]) + (f" (and {len(bad) - 1} more, listed above)" if len(bad) > 1 else ""))
    if errors:
        raise Exit(PARTLY_DONE)
