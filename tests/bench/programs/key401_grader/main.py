from pathlib import Path

from progress import Progress
from sandbox import run_tests


def grade_all(submissions: Path):  # expect: KEY401
    progress = Progress(Path("grades.json"))
    for folder in sorted(submissions.iterdir()):
        if progress.has(folder.name):
            continue
        code = (folder / "solution.py").read_text()
        progress.put(folder.name, run_tests(code))
    return progress.rows
