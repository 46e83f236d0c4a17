import time

from fastapi import HTTPException, Request

buckets = {}


def limit(request: Request, cost: int = 1):
    now = time.monotonic()
    ip = request.client.host
    bucket = buckets.get(ip)
    if bucket is None:
        bucket = buckets[ip] = {"tokens": 60.0, "at": now}
    bucket["tokens"] = min(60.0, bucket["tokens"] + now - bucket["at"]) - cost
    bucket["at"] = now
    if bucket["tokens"] < 0:
        raise HTTPException(429)
