import json

import redis.asyncio as redis

pool = redis.Redis()


class Service:
    async def peek(self, name):
        raw = await pool.get(name)
        return None if raw is None else json.loads(raw)

    async def stash(self, name, value):
        await pool.set(name, json.dumps(value), ex=60)
