import json

from identity import signature


def run(case_file, model, out_dir, solve):
    want = signature(case_file, model)
    result = out_dir / f"{case_file.stem}.json"
    if result.exists():
        old = json.loads(result.read_text())
        if old["signature"] == want:
            return old["answer"]
    answer = solve(model, case_file.read_text())
    result.write_text(json.dumps({"signature": want, "answer": answer}))
    return answer
