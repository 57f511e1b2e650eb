from letout.cli.failures import Failures, tell_of_stale_sources
from letout.cli.options import CONFIG, OUT, STORE, AsOf, Config, FirstDay, LastDay, Out, Sites, StorePath

PRINTED, PRINTED_CAUSES = 5, 4


def explain(
    first_day: FirstDay,
    last_day: LastDay,
    config: Config = CONFIG,
    site: Sites = None,
    out: Out = OUT,
    store: StorePath = STORE,
    as_of: AsOf = None,
) -> None:
    """Find unusual demand and share it among its causes."""
    from letout.api import explaining
    from letout.api.project import load
    from letout.core import words
    from letout.report.explanation import wording

    project, failures = load(config, store, site), Failures()
    explanations = explaining.explain(project, first_day, last_day, as_of, failures)
    written = explaining.write_explanations(explanations, out)
    for found in explanations:
        print(f"{found.site.name}: {wording.tally(found.hotspots)}")
        for hotspot in found.hotspots[:PRINTED]:
            print(f"  {wording.period(hotspot, found)}: {wording.size(hotspot, found)}")
            causes = [f"{words.printable(cause.label)} ({words.about(cause.amount)})" for cause in hotspot.causes]
            more = f"; and {len(causes) - PRINTED_CAUSES} more" if len(causes) > PRINTED_CAUSES else ""
            print(f"    {'; '.join(causes[:PRINTED_CAUSES])}{more}")
            for post in hotspot.posts[:1]:
                print(f'    Posted at {words.clock(post.created_at)}: "{words.printable(post.text)[:200]}"')
        if found.over_capacity is not None:
            print(f"  {wording.over_capacity(found.over_capacity)}")
        for note in found.notes:
            print(f"  Note: {note}")
    tell_of_stale_sources(project, as_of)
    print(words.wrote(written))
    failures.exit_if_any()
