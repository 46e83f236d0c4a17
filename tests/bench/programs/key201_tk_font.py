import tkinter as tk
from tkinter import font as tkfont


class Page(tk.Canvas):
    def __init__(self, master):
        super().__init__(master)
        self.faces = {}

    def _face(self, size, bold, italic):  # expect: KEY201 italic
        ident = size, bold
        if ident not in self.faces:
            weight = "bold" if bold else "normal"
            slant = "italic" if italic else "roman"
            self.faces[ident] = tkfont.Font(size=size, weight=weight, slant=slant)
        return self.faces[ident]

    def draw(self, runs):
        for run in runs:
            self.create_text(run.x, run.y, text=run.text, font=self._face(run.size, run.bold, run.italic))
