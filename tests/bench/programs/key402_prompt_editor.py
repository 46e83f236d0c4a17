from functools import lru_cache
from pathlib import Path

from fastapi import Body, FastAPI

app = FastAPI()
PROMPTS = Path("prompts")


@lru_cache(maxsize=64)
def prompt(number: int) -> str:  # expect: KEY402
    return (PROMPTS / f"{number}.txt").read_text()


@app.put("/prompts/{number}")
def update(number: int, text: str = Body()):
    (PROMPTS / f"{number}.txt").write_text(text)
    return {"now": prompt(number)}
