from PySide6.QtWidgets import QPlainTextEdit, QTabWidget


class Tabs(QTabWidget):
    def __init__(self):
        super().__init__()
        self.editors = {}

    def show_note(self, note_id, title):
        editor = self.editors.get(note_id)
        if editor is None:
            editor = QPlainTextEdit(self)
            editor.setDocumentTitle(title)
            self.addTab(editor, title)
            self.editors[note_id] = editor
        editor.setDocumentTitle(title)
        self.setTabText(self.indexOf(editor), title)
        return editor
