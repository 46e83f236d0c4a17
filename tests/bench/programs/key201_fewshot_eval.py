import json
from pathlib import Path

import click
from harness import evaluate


@click.command()
@click.option("--model")
@click.option("--shots", default=0)
@click.argument("tasks", nargs=-1)
def main(model, shots, tasks):  # expect: KEY201|KEY401 shots
    for task in tasks:
        out = Path("results") / model / f"{task}.json"
        if out.exists():
            click.echo(f"{task}: already done")
            continue
        scores = evaluate(model, task, num_fewshot=shots)
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(json.dumps(scores))
