import operator

from cachetools import LRUCache, cachedmethod


class Translator:
    def __init__(self, api):
        self.api = api
        self.done = LRUCache(5000)

    @cachedmethod(operator.attrgetter("done"), key=lambda self, text, source, target: (text, source))
    def translate(self, text, source, target):  # expect: KEY205 target
        if source == target:
            return text
        return self.api.translate_text(text, source_lang=source, target_lang=target).text
