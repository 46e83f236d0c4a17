import json

from keys import profile_key


class Profiles:
    def __init__(self, redis, db):
        self.redis, self.db = redis, db

    async def get(self, user_id, ttl=300):
        raw = await self.redis.get(profile_key(user_id))
        if raw:
            return json.loads(raw)
        row = dict(await self.db.fetchrow("select name, bio from users where id=$1", user_id))
        await self.redis.setex(profile_key(user_id), ttl, json.dumps(row))
        return row

    async def rename(self, user_id, name):
        await self.db.execute("update users set name=$2 where id=$1", user_id, name)
        await self.redis.delete(profile_key(user_id))
