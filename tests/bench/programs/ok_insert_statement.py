class Writer:
    def __init__(self, conn):
        self.conn = conn
        self._sql = {}

    def insert(self, table, row: dict):
        shape = (table, tuple(row))
        sql = self._sql.get(shape)
        if sql is None:
            columns = ", ".join(row)
            marks = ", ".join("?" * len(row))
            sql = self._sql[shape] = f"insert into {table} ({columns}) values ({marks})"
        cursor = self.conn.execute(sql, list(row.values()))
        rowid = cursor.lastrowid
        return rowid
