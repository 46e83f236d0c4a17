import pygame

FONT = pygame.font.Font(None, 18)


class Hud:
    def __init__(self, screen):
        self.screen = screen
        self.glyphs = {}

    def draw(self, labels):  # expect: KEY202|KEY201 colour
        for label in labels:
            surface = self.glyphs.get(label.text)
            if surface is None:
                surface = FONT.render(label.text, True, label.colour)
                self.glyphs[label.text] = surface
            self.screen.blit(surface, label.pos)
