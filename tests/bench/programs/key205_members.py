from threading import RLock

from cachetools import TTLCache, cached
from cachetools.keys import hashkey


@cached(TTLCache(1000, 60), key=lambda db, team, active_only=True: hashkey(team), lock=RLock())
def members(db, team, active_only=True):  # expect: KEY205 active_only
    sql = "select login from members where team = ?"
    if active_only:
        sql += " and left_at is null"
    return [row[0] for row in db.execute(sql, (team,))]


def alumni(db, team):
    return set(members(db, team, active_only=False)) - set(members(db, team))
