import time


class Pager:
    def __init__(self, slack):
        self.slack = slack
        self.sent = {}

    def alert(self, service, message):
        last = self.sent.get(service)
        if last is not None and time.time() - last["at"] < 900:
            return last["thread"]
        thread = self.slack.post(f"{service}: {message}")
        self.sent[service] = {"at": time.time(), "thread": thread}
        return thread
