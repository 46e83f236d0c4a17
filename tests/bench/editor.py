"""Times the real server from an edit to its diagnostics, against `ast.parse` of the same file.

Usage: python tests/bench/editor.py FILE, best a real one of about 5,000 lines inside its package.

FILE is measured where it lies. Then its text, with a memo that makes keylint search the project, is edited in a
generated project of 20,000 files, where the server's memory must also stay flat. That part needs Linux.
"""

import argparse
import ast
import gc
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median

from keylint.config.conventions import Conventions
from keylint.config.finder import SettingsFinder
from keylint.engine.analyzer import Analyzer
from keylint.source.text import Source

sys.path.insert(0, str(Path(__file__).parent.parent))
from lsp_client import Client

OPTIONS = {"settings": {"debounceMs": 0, "strict": True}}
SEARCHING_MEMO = """
import functools
from pathlib import Path

@functools.lru_cache
def {name}(path):
    return Path(path).read_text()
"""
MOST_MEMORY_GROWTH = 1.1


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def edit_ratio(label: str, client: Client, path: Path, texts: Iterable[str]) -> float:
    times = [(seconds(ast.parse, text), seconds(client.change, path, text)) for text in texts]
    parse, answer = map(median, zip(*times, strict=True))
    print(f"  {label}: ast.parse {parse * 1000:.1f} ms, diagnostics {answer * 1000:.1f} ms, ratio {answer / parse:.2f}")
    return answer / parse


def moved(text: str, edits: int) -> Iterable[str]:
    """Every line moves, and no text comes twice, so nothing about this file can be reused."""
    return ("#\n" * count + text for count in range(1, edits + 1))


def megabytes(client: Client) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{client.process.pid}/status").read_text())[0]) / 1024


def generate_project(root: Path, files: int) -> None:
    (root / "pyproject.toml").touch()
    for number in range(files):
        folder = root / f"package_{number // 100}"
        folder.mkdir(exist_ok=True)
        name = "".join(chr(ord("a") + int(digit)) for digit in str(number))
        functions = (f"def {name}_{chr(ord('a') + each)}(a, b):\n" + "    a = a + b\n" * 6 for each in range(20))
        (folder / f"module_{number}.py").write_text("".join(functions))


def in_place(source: Source, edits: int) -> float:
    with Client(source.path.parent, options=OPTIONS) as client:
        shown = len(client.open(source.path, source.text))
        print(f"{source.path.name}: {len(source.lines):,} lines, {shown} findings, median of {edits} edits")
        return edit_ratio("where it lies", client, source.path, moved(source.text, edits))


def in_large_project(source: Source, edits: int, files: int) -> tuple[float, float]:
    """The worse ratio of two kinds of edit, and the growth of peak memory over the second half of the edits."""
    with tempfile.TemporaryDirectory() as folder, Client(Path(folder), options=OPTIONS) as client:
        path, text = Path(folder, "edited.py"), source.text + SEARCHING_MEMO.format(name="load_template")
        queries = Analyzer().check(Source(path, text), Conventions()).file_dependencies
        if not any(query.word == "load_template" for query in queries):
            sys.exit("the memo no longer makes keylint search the project")
        generate_project(Path(folder), files)
        print(f"Among {files:,} files: the first check takes {seconds(client.open, path, text):.1f} s")
        same_word = edit_ratio("the same search", client, path, moved(text, edits))
        before = megabytes(client)
        renamed = (source.text + SEARCHING_MEMO.format(name=f"load_{'x' * count}") for count in range(1, edits + 1))
        new_word = edit_ratio("a new search each time", client, path, renamed)
        after = megabytes(client)
        print(f"  peak memory: {before:.0f} MB after {edits} edits, {after:.0f} MB after {2 * edits}")
        return max(same_word, new_word), after / before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--edits", type=int, default=40)
    parser.add_argument("--files", type=int, default=20_000, help="in the generated project")
    parser.add_argument("--at-most", type=float, default=3, help="fail above this ratio")
    arguments = parser.parse_args()
    source = Source.read(arguments.file.absolute())
    if SettingsFinder(source.path.parent).for_file(source.path).excludes(source.path):
        parser.error("the project's settings exclude this file, so the server would not check it")

    # Collections in this process would slow `ast.parse` down, and flatter the ratio.
    gc.disable()
    alone = in_place(source, arguments.edits)
    searching, growth = in_large_project(source, arguments.edits, arguments.files)
    print(f"memory growth {growth:.2f}, worst ratio {max(alone, searching):.2f}")
    return int(max(alone, searching) > arguments.at_most or growth > MOST_MEMORY_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
