import json

import httpx
from fastapi import FastAPI
from redis.asyncio import Redis

app = FastAPI()
r = Redis()


@app.get("/forecast/{city}")
async def forecast(city: str, days: int = 3, units: str = "metric"):  # expect: KEY201 units
    slot = f"wx:{city}:{days}"
    if raw := await r.get(slot):
        return json.loads(raw)
    async with httpx.AsyncClient() as http:
        resp = await http.get("https://weather.example/v2", params={"q": city, "cnt": days, "units": units})
    resp.raise_for_status()
    body = resp.json()
    await r.setex(slot, 600, json.dumps(body))
    return body
