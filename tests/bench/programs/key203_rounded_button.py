from PIL import Image, ImageDraw, ImageTk


class RoundButton:
    _backgrounds = {}

    def __init__(self, fill, radius=6):
        self.fill = fill
        self.radius = radius

    def background(self, w, h):  # expect: KEY203 fill
        store = type(self)._backgrounds
        spec = (w, h, self.radius)
        if spec not in store:
            img = Image.new("RGBA", (w, h))
            ImageDraw.Draw(img).rounded_rectangle((0, 0, w, h), self.radius, fill=self.fill)
            store[spec] = ImageTk.PhotoImage(img)
        return store[spec]
