"""A small GTFS feed: a tram from Hill to Bay through Quay station, whose platforms are QN and QS."""

import zipfile

TABLES = {
    "agency.txt": "agency_name,agency_url,agency_timezone\nTrams,https://example.org,America/New_York\n",
    "stops.txt": "stop_id,stop_name,location_type,parent_station\n"
    "Q,Quay,1,\nQN,Quay,0,Q\nQS,Quay,0,Q\nH,Hill,0,\nB,Bay,0,\n",
    "routes.txt": "route_id,route_short_name,route_long_name,route_type\nr7,7,Harbour Line,0\n",
    "calendar.txt": "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n"
    "week,1,1,1,1,1,0,0,20250101,20251231\nend,0,0,0,0,0,1,1,20250101,20251231\n",
    "calendar_dates.txt": "service_id,date,exception_type\nweek,20250704,2\nend,20250704,1\n",
    "trips.txt": "route_id,service_id,trip_id,trip_headsign,direction_id,block_id\n"
    "r7,week,often,Bay,0,b1\nr7,week,last,Bay,0,b1\nr7,week,back,Hill,1,b2\nr7,end,sunday,Bay,0,b3\n",
    "stop_times.txt": "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n"
    "often,00:00:00,00:00:00,H,1\noften,00:10:00,00:10:00,QS,2\noften,00:30:00,00:30:00,B,3\n"
    "last,24:05:00,24:05:00,H,1\nlast,24:14:00,24:15:00,QS,2\nlast,24:35:00,24:35:00,B,10\n"
    "back,21:00:00,21:00:00,B,1\nback,,,QN,2\nback,21:30:00,21:30:00,H,3\n"
    "sunday,9:00:00,9:00:00,H,1\nsunday,9:10:00,9:10:00,QS,2\nsunday,9:30:00,9:30:00,B,3\n",
    "frequencies.txt": "trip_id,start_time,end_time,headway_secs\noften,18:00:00,24:00:00,600\n",
}


def write_feed(path, folder="", **changes):
    """`changes` replaces tables, named without .txt; None leaves one out."""
    tables = TABLES | {f"{name}.txt": text for name, text in changes.items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in tables.items():
            if text is not None:
                archive.writestr(folder + name, text)
    return path
