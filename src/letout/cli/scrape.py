import json
from typing import Annotated

from typer import Argument, Exit, Option

from letout.cli.failures import PARTLY_DONE, complain
from letout.cli.options import Json
from letout.core.errors import SourceError


def scrape(
    source: Annotated[str, Argument(metavar="SOURCE", help="A table, iCalendar, page, feed or API: a file or URL.")],
    timezone: Annotated[str, Option("--timezone", metavar="ZONE", help="The venue's, such as America/New_York.")],
    as_of: Annotated[
        str | None, Option("--as-of", metavar="TIME", help="When the page was saved, to place dates with no year.")
    ] = None,
    max_pages: Annotated[int, Option("--max-pages", min=1, max=1000, help="The most pages to fetch.")] = 30,
    as_json: Json = False,
) -> None:
    """List every event in one file or URL."""
    from letout.api import scraping
    from letout.core.words import counted, when
    from letout.nlp.cleaning import one_line

    try:
        calendar = scraping.scrape(source, timezone, as_of, max_pages=max_pages)
    except SourceError as error:
        complain(error)
        raise Exit(PARTLY_DONE) from None
    for event in calendar.events:
        if as_json:
            print(json.dumps(scraping.scraped_fields(event)))
        else:
            venue = f" ({event.venue})" if event.venue else ""
            status = "" if event.status == "scheduled" else f" [{event.status.replace('_', ' ')}]"
            print(f"{when(event.start, event.has_time, year=True):<23} {one_line(event.title + venue)}{status}")
    if not as_json:
        print(f"{counted(len(calendar.events), 'event')} ({calendar.kind})")
    for note in calendar.notes:
        complain(note)
    if calendar.failed:
        raise Exit(PARTLY_DONE)
