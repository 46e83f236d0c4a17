from nltk.stem import SnowballStemmer


class Stems:
    known = None

    def __init__(self, language):
        self.stemmer = SnowballStemmer(language)
        self.known = {}

    def __call__(self, word):
        word = word.lower()
        if word not in self.known:
            self.known[word] = self.stemmer.stem(word)
        return self.known[word]
