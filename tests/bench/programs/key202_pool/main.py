from dsn import open_pool

_pools = {}


def pool_for(conf):  # expect: KEY202 database
    where = (conf["host"], conf["port"], conf["user"])
    pool = _pools.get(where)
    if pool is None:
        pool = open_pool(conf)
        _pools[where] = pool
    return pool
