import textwrap


class Paragraph:
    def __init__(self, text):
        self.text = text

    def lines(self, width):  # expect: KEY501 width
        if not hasattr(self, "_lines"):
            self._lines = textwrap.wrap(self.text, width)
        return self._lines
