import os

import pygame


class Assets:
    def __init__(self):
        self.images = {}

    def image(self, path):  # expect: KEY206 path
        name = os.path.basename(path)
        if name not in self.images:
            self.images[name] = pygame.image.load(path).convert_alpha()
        return self.images[name]

    def characters(self):
        return self.image("art/hero/idle.png"), self.image("art/troll/idle.png")
