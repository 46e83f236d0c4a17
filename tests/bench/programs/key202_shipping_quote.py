import json
from dataclasses import dataclass


@dataclass
class Parcel:
    country: str
    postcode: str
    grams: int
    express: bool


def quote(redis, carrier, parcel: Parcel):  # expect: KEY202 express
    k = f"ship:{parcel.country}:{parcel.postcode}:{parcel.grams}"
    saved = redis.get(k)
    if saved:
        return json.loads(saved)
    price = carrier.rate(parcel.country, parcel.postcode, parcel.grams, "next-day" if parcel.express else "ground")
    redis.set(k, json.dumps(price), ex=3600)
    return price
