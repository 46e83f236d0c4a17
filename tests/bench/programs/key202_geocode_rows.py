from geopy.geocoders import Nominatim

geo = Nominatim(user_agent="depots")
known = {}


def locate(row):  # expect: KEY202 state
    town = row["city"]
    if town not in known:
        place = geo.geocode({"city": row["city"], "state": row["state"]})
        known[town] = (place.latitude, place.longitude) if place else None
    return known[town]


def enrich(frame):
    return frame.assign(point=frame.apply(locate, axis=1))
