from toolbox import Toolbox


class PluginToolbox(Toolbox):
    def load_plugin(self, plugin):  # expect: KEY502 tools
        for tool in plugin.tools():
            self.tools[tool.name] = tool
