// The part of the API of @vscode/python-extension that keylint uses. No environment is selected at first.

const { commands, EventEmitter, Uri, window } = require("vscode");

exports.activate = () => {
  const changes = new EventEmitter();
  let selected = { id: "DEFAULT_PYTHON", path: "python" };
  commands.registerCommand("python.select", () => {
    selected = { id: "test", path: process.env.KEYLINT_PYTHON };
    changes.fire(selected);
  });
  window.setStatusBarMessage("No environment");
  return {
    environments: {
      onDidChangeActiveEnvironmentPath: changes.event,
      getActiveEnvironmentPath: () => selected,
      resolveEnvironment: async ({ id, path }) => (id === "test" ? { executable: { uri: Uri.file(path) } } : undefined),
    },
  };
};
