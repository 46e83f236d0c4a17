from paragraph import Paragraph


class Viewer:
    def __init__(self, texts):
        self.paragraphs = [Paragraph(t) for t in texts]

    def on_resize(self, event):
        return [line for p in self.paragraphs for line in p.lines(event.columns)]
