/** VS Code loads this only in a trusted workspace: see `capabilities` in package.json. */

import { commands, window, workspace, type ExtensionContext } from "vscode";
import { Server } from "./server";
import { SECTION } from "./settings";

let server: Server | undefined;

export function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("keylint", { log: true });
  const started = (server = new Server(log));
  context.subscriptions.push(
    log,
    commands.registerCommand("keylint.executeAutofix", () => started.fixActiveDocument()),
    commands.registerCommand("keylint.restart", () => started.restart()),
    commands.registerCommand("keylint.showLogs", () => log.show()),
    workspace.onDidChangeWorkspaceFolders(() => started.restart()),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(SECTION) && started.restart()),
  );
  return started.restart();
}

export function deactivate(): Promise<void> | undefined {
  return server?.dispose();
}
