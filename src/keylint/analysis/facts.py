"""All that the rules may ask about one checked module. Each fact is worked out once, when first asked for."""

from keylint.analysis.dependencies import Dependencies
from keylint.analysis.names import Names
from keylint.analysis.project import Project


class Facts:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.module = project.module
        self.names = Names(project)
        self.dependencies = Dependencies(self.names)
