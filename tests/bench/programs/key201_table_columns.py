_MISSING = object()


class Inspector(object):
    def __init__(self, conn):
        self.conn = conn
        self._info = {}

    def columns(self, table, schema=None):  # expect: KEY201 schema
        schema = schema or "public"
        cols = self._info.get(("columns", table), _MISSING)
        if cols is _MISSING:
            cur = self.conn.cursor()
            cur.execute(
                "select column_name from information_schema.columns where table_name=%s and table_schema=%s",
                (table, schema),
            )
            cols = [c for (c,) in cur.fetchall()]
            self._info[("columns", table)] = cols
        return list(cols)
