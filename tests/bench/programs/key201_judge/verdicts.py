import sqlite3

db = sqlite3.connect("verdicts.db")
db.execute("create table if not exists verdict (q text, a text, ok int, primary key (q, a))")


def lookup(q, a):
    row = db.execute("select ok from verdict where q = ? and a = ?", (q, a)).fetchone()
    return bool(row[0]) if row else None


def record(q, a, ok):
    with db:
        db.execute("insert or replace into verdict values (?, ?, ?)", (q, a, ok))
