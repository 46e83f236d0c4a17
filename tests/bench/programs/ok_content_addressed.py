import hashlib
import json
from pathlib import Path

from pypdf import PdfReader


def pages(pdf: Path, store: Path) -> list[str]:
    digest = hashlib.sha256(pdf.read_bytes()).hexdigest()
    out = store / f"{digest}.json"
    if out.exists():
        return json.loads(out.read_text())
    texts = [p.extract_text() for p in PdfReader(pdf).pages]
    out.write_text(json.dumps(texts))
    return texts
