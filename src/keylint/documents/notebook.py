"""A Jupyter notebook's file: reads the cells from its JSON, and writes edited ones back."""

import json
from pathlib import Path
from typing import Any

from keylint.documents import json_spans
from keylint.documents.cells import Cells
from keylint.source.limits import MAX_NOTEBOOK_BYTES
from keylint.source.text import Source, SourceError, refuse_larger


class Notebook(Cells):
    def __init__(self, path: Path, data: bytes) -> None:
        refuse_larger(len(data), MAX_NOTEBOOK_BYTES)
        super().__init__(path, _cell_texts(_load(data)), data)

    def data_with(self, edited: Source) -> bytes:
        text = self.data.decode()
        cells = list(json_spans.items(text, json_spans.member(text, text.index("{"), "cells").start))
        pieces: list[str] = []
        done = 0
        for number, new in self.texts_with(edited).items():
            span = json_spans.member(text, cells[number - 1].start, "source")
            pieces += text[done : span.start], _respelled(text[span], new)
            done = span.stop
        return "".join([*pieces, text[done:]]).encode()


def _load(data: bytes) -> Any:
    try:
        return json.loads(data.decode("utf-8-sig"))
    except UnicodeError:
        raise SourceError("not a notebook: it is not saved as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise SourceError(f"not a notebook: invalid JSON: {error}") from None


def _cell_texts(notebook: Any) -> list[str]:
    match notebook:
        case {"metadata": {"kernelspec": {"language": str(language)}}} | {
            "metadata": {"language_info": {"name": str(language)}}
        } if "python" not in language.lower():
            return []
        case {"cells": list(cells)}:
            return [_code(number, cell) for number, cell in enumerate(cells, 1)]
    raise SourceError("not a notebook of format 4: it has no list of `cells`")


def _code(number: int, cell: Any) -> str:
    match cell:
        case {"metadata": {"vscode": {"languageId": str(language)}}} if language != "python":
            return ""
        case {"cell_type": "code", "source": str(text)}:
            return text
        case {"cell_type": "code", "source": list(lines)} if all(isinstance(line, str) for line in lines):
            return "".join(lines)
        case {"cell_type": "markdown" | "raw"}:
            return ""
    raise SourceError(f"cell {number}: expected a `cell_type` of code, markdown or raw, and text as its `source`")


def _respelled(old: str, text: str) -> str:
    """JSON for a cell's new text, laid out and escaped as its old text was."""
    escape = old.isascii() and not json.dumps(json.loads(old), ensure_ascii=False).isascii()
    if old.startswith('"'):
        return json.dumps(text, ensure_ascii=escape)
    spans = list(json_spans.items(old, 0))
    spellings = {json.loads(old[span]): old[span] for span in spans}
    opening, closing = old[: spans[0].start], old[spans[-1].stop :]
    separator = old[spans[0].stop : spans[1].start] if len(spans) > 1 else f",{opening[1:]}"
    lines = (spellings.get(line) or json.dumps(line, ensure_ascii=escape) for line in Source(Path(), text).lines)
    return opening + separator.join(lines) + closing
