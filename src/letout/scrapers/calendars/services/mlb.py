"""Major League Baseball's schedule."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from letout.scrapers.calendars.listings import listing
from letout.scrapers.calendars.services.service import Json, Placed, Query, Service, position, status_named

# Without dates the API gives today alone.
DAYS_BACK, DAYS_AHEAD = 30, 330
_DATED_BY = ("date", "startDate", "endDate", "season", "gamePk", "gamePks")


def _event(game: Json, zone: ZoneInfo) -> Placed:
    start: date = datetime.fromisoformat(game["gameDate"])
    state = game["status"]
    if state.get("startTimeTBD"):
        start = date.fromisoformat(game["officialDate"])
    # A game that is made up or resumed is a second crowd under the same gamePk.
    replayed = game.get("rescheduledFromDate") or game.get("resumedFromDate")
    away, home = (game["teams"].get(side, {}).get("team", {}).get("name") for side in ("away", "home"))
    title = f"{away} at {home}" if away and home else game.get("description") or "Baseball game"
    venue = game.get("venue", {})
    about = (game.get("seriesDescription"), game.get("description"), "If necessary" * (game.get("ifNecessary") == "Y"))
    event = listing(
        title + (f" (game {game['gameNumber']})" if game.get("doubleHeader") in ("Y", "S") else ""),
        start,
        zone,
        description=". ".join(filter(None, about)),
        venue=venue.get("name"),
        url=f"https://www.mlb.com/gameday/{game['gamePk']}",
        # A game that is called off is "Final" in its abstract state.
        status=status_named(state.get("detailedState")) or "scheduled",
        category="sports, baseball",
        uid=f"mlb:{game['gamePk']}" + (f":{replayed}" if replayed else ""),
    )
    place = venue.get("location", {}).get("defaultCoordinates", {})
    return Placed(event, position(place.get("latitude"), place.get("longitude")))


def _first_query(query: Query, today: date) -> Query:
    query = {"sportId": "1", **query, "hydrate": ",".join(filter(None, (query.get("hydrate"), "venue(location)")))}
    if query.keys() & _DATED_BY:
        return query
    return query | {"startDate": str(today - timedelta(DAYS_BACK)), "endDate": str(today + timedelta(DAYS_AHEAD))}


MLB = Service(
    kind="MLB",
    host="statsapi.mlb.com",
    path="/api/v1/schedule",
    is_reply=lambda reply: "dates" in reply and ("totalGames" in reply or any("games" in d for d in reply["dates"])),
    records=lambda reply: [game for day in reply["dates"] for game in day["games"]],
    event=_event,
    first_query=_first_query,
)
