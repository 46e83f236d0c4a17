"""A finished run is found by its task's id, whatever the task's files now hold."""

import json
from pathlib import Path

TASKS, RUNS = Path("tasks"), Path("runs")


def run_task(task_id: str, solve):
    summary = RUNS / f"{task_id}.json"
    if summary.exists():
        return json.loads(summary.read_text())
    result = solve((TASKS / task_id / "prompt.txt").read_text())
    summary.write_text(json.dumps(result))
    return result
