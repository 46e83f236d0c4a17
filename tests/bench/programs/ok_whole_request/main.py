from hashing import fingerprint

replies = {}


def chat(client, messages, model, *, request_id=None, **options):
    payload = {"model": model, "messages": messages}
    payload.update(options)
    h = fingerprint(payload)
    if h not in replies:
        replies[h] = client.chat.completions.create(**payload, extra_headers={"X-Request-Id": request_id})
    return replies[h]
