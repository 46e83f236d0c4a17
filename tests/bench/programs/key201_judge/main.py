import verdicts

TEMPLATE = "Question: {q}\nReference: {ref}\nAnswer: {a}\nIs the answer right?"


def grade(llm, question, answer, reference):  # expect: KEY201 reference
    earlier = verdicts.lookup(question, answer)
    if earlier is not None:
        return earlier
    reply = llm.ask(TEMPLATE.format(q=question, ref=reference, a=answer))
    passed = reply.strip().lower().startswith("yes")
    verdicts.record(question, answer, passed)
    return passed
