import os
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Settings:
    database_url: str
    debug: bool


@lru_cache
def get_settings() -> Settings:
    debug = os.getenv("DEBUG") == "1"
    return Settings(os.environ["DATABASE_URL"], debug)
