from psycopg_pool import ConnectionPool


def open_pool(conf):
    return ConnectionPool(f"postgresql://{conf['user']}@{conf['host']}:{conf['port']}/{conf['database']}")
