import hashlib
import json
import shelve

from openai import OpenAI


def _digest(**parts):
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def complete(messages, model="small", max_tokens=512, stop=None):  # expect: KEY201 stop
    h = _digest(messages=messages, model=model, max_tokens=max_tokens)
    with shelve.open("replies.db") as db:
        if h in db:
            return db[h]
        request = dict(model=model, messages=messages, max_tokens=max_tokens, temperature=0)
        if stop is not None:
            request["stop"] = stop
        text = OpenAI().chat.completions.create(**request).choices[0].message.content
        db[h] = text
    return text
