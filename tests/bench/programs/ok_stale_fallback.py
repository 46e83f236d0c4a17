import logging

import httpx

last_good = {}


async def status(service, http, trace_id):
    try:
        resp = await http.get(f"/status/{service}", headers={"traceparent": trace_id})
        resp.raise_for_status()
    except httpx.HTTPError:
        if service in last_good:
            logging.warning("serving the last known status of %s", service)
            return last_good[service]
        raise
    last_good[service] = resp.json()
    return last_good[service]
