"""Times the real server from an edit to its diagnostics, against `ast.parse` of the same file.

Usage: python tests/bench/editor.py [FILE...], by default the longest module of each package in corpus.txt.

Each file is edited where it lies. Then its text, with a memo that makes keylint search the project, is edited in a
generated project of 20,000 files, where the server's memory must also stay flat. That part needs Linux.
"""

import argparse
import ast
import gc
import random
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import median

from harness import HERE, corpus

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
def load_{number}(path):
    return Path(path).read_text()
"""
MOST_MEMORY_GROWTH = 1.1


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def edit_ratio(client: Client, path: Path, texts: Iterator[str]) -> float:
    """The first text opens the file, and does not count."""
    client.open(path, next(texts))
    times = [(seconds(ast.parse, text), seconds(client.change, path, text)) for text in texts]
    client.close(path)
    parse, answer = map(median, zip(*times, strict=True))
    return answer / parse


def typed(source: Source, edits: int) -> Iterator[str]:
    """The text, then the text after each edit: a new line in a random function, which moves all below it."""
    lines, chance = list(source.lines), random.Random(0)
    ends = [node.body[-1] for node in ast.walk(source.parse()) if isinstance(node, ast.FunctionDef)]
    places = [end for end in ends if lines[end.lineno - 1][: end.col_offset].isspace()] or [
        ast.Pass(lineno=1, col_offset=0)
    ]
    yield source.text
    for number in range(edits):
        place = chance.choice(places)
        indent = source.lines[place.lineno - 1][: place.col_offset]
        row = min(part.lineno for part in (place, *getattr(place, "decorator_list", ())))
        lines[row - 1] = f"{indent}count = {number}\n{lines[row - 1]}"
        yield "".join(lines)


def searching(texts: Iterable[str], *, renames: bool) -> Iterator[str]:
    """With `renames`, each text searches for a word that was never searched for."""
    return (text + SEARCHING_MEMO.format(number=number * renames) for number, text in enumerate(texts))


def megabytes(client: Client) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{client.process.pid}/status").read_text())[0]) / 1024


def generate_project(root: Path, files: int) -> None:
    (root / "pyproject.toml").touch()
    for number in range(files):
        folder = root / f"package_{number // 100}"
        folder.mkdir(exist_ok=True)
        name = "".join(chr(ord("a") + int(digit)) for digit in str(number))
        functions = (f"def {name}_{chr(ord('a') + each)}(a, b):\n" + "    a = a + b\n" * 6 for each in range(20))
        (folder / f"module_{number}.py").write_text("".join(functions))


def require_search(path: Path, source: Source) -> None:
    text = next(searching([source.text], renames=False))
    if not any(
        query.word == "load_0" for query in Analyzer().check(Source(path, text), Conventions()).file_dependencies
    ):
        sys.exit("the memo no longer makes keylint search the project")


def ratios(sources: list[Source], project: Path, edits: int) -> list[float]:
    """Prints both ratios of each file, and returns those with a search."""
    own, large, path = [], [], project / "edited.py"
    print(f"Median of {edits} edits against ast.parse: in place, with a search, lines, file")
    with Client(project, options=OPTIONS) as client:
        for source in sources:
            with Client(source.path.parent, options=OPTIONS) as beside:
                own.append(edit_ratio(beside, source.path, typed(source, edits)))
            large.append(edit_ratio(client, path, searching(typed(source, edits), renames=False)))
            print(f"{own[-1]:6.2f} {large[-1]:6.2f} {len(source.lines):8,}  {source.path}", flush=True)
    for label, found in (("In place", own), ("With a search", large)):
        print(f"{label}: median {median(found):.2f}, from {min(found):.2f} to {max(found):.2f}")
    return large


def memory_growth(source: Source, project: Path, edits: int) -> float:
    """Of the resident size, over the second half of edits that each search for a new word."""
    path, texts = project / "edited.py", searching(typed(source, edits), renames=True)
    with Client(project, options=OPTIONS) as client:
        print(f"{source.path.name}: the first check takes {seconds(client.open, path, next(texts)):.1f} s")
        sizes, times = [megabytes(client)], []
        for text in texts:
            times.append(seconds(client.change, path, text))
            sizes.append(megabytes(client))
    parse = median(seconds(ast.parse, text) for _ in range(9))
    print(f"With a new search at each edit: {median(times) / parse:.2f}")
    print("Resident memory by edits:", ", ".join(f"{n}: {sizes[n]:.0f} MB" for n in (edits * k // 4 for k in range(5))))
    return sizes[-1] / sizes[edits // 2]


def longest_modules() -> Iterator[Path]:
    for folder in corpus(HERE / "corpus.txt").values():
        modules = (path for path in sorted(folder.rglob("*.py")) if "tests" not in path.relative_to(folder).parts)
        yield max(modules, key=lambda path: path.read_bytes().count(b"\n"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="*", metavar="FILE")
    parser.add_argument("--edits", type=int, default=11, help="for each ratio")
    parser.add_argument("--memory-edits", type=int, default=400, help="of the file of median length")
    parser.add_argument("--files", type=int, default=20_000, help="in the generated project")
    parser.add_argument("--at-most", type=float, default=3, help="fail if a ratio with a search is above this")
    arguments = parser.parse_args()
    sources = [Source.read(path.absolute()) for path in arguments.paths or longest_modules()]
    for source in sources:
        if SettingsFinder(source.path.parent).for_file(source.path).excludes(source.path):
            parser.error(f"the project's settings exclude {source.path}, so the server would not check it")

    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        for source in sources:
            require_search(project / "edited.py", source)
        generate_project(project, arguments.files)
        # Collections in this process would slow `ast.parse` down, and flatter the ratio.
        gc.disable()
        slow = sum(ratio > arguments.at_most for ratio in ratios(sources, project, arguments.edits))
        middle = sorted(sources, key=lambda source: len(source.lines))[len(sources) // 2]
        growth = memory_growth(middle, project, arguments.memory_edits)
    print(f"Memory growth {growth:.2f}; {slow} of {len(sources)} files above {arguments.at_most:g} with a search")
    return int(slow > 0 or growth > MOST_MEMORY_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
