class Preview:
    def __init__(self, image):
        self._image = image
        self._size = None
        self._scaled = None

    def scaled(self, w, h):
        if (w, h) != self._size:
            self._scaled = self._image.resize((w, h))
            self._size = (w, h)
        return self._scaled

    def set_image(self, image):
        self._image = image
        self._size = None
