from fastapi import APIRouter

from llm import generate
from schemas import SummaryRequest

router = APIRouter()
summaries: dict[tuple, str] = {}


@router.post("/summarise")
async def summarise(body: SummaryRequest):  # expect: KEY202 language
    ident = body.fingerprint()
    if ident not in summaries:
        prompt = f"Summarise in {body.language}, at most {body.words} words:\n{body.text}"
        summaries[ident] = await generate(prompt)
    return {"summary": summaries[ident]}
