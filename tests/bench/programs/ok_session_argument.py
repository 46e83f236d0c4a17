from cachetools import TTLCache, cached
from sqlalchemy import select
from sqlalchemy.orm import Session

from models import Country


@cached(TTLCache(300, 3600), key=lambda session, code: code.upper())
def dialling_prefix(session: Session, code: str) -> str:
    query = select(Country.prefix).where(Country.code == code.upper())
    return session.scalars(query).one()


def full_number(session: Session, code: str, local: str) -> str:
    return dialling_prefix(session, code) + local.lstrip("0")
