/** The user's settings, as the server takes them. */

import { homedir } from "node:os";
import { workspace, type WorkspaceFolder } from "vscode";

export const SECTION = "keylint";

/** The server reads the names that it knows, so each folder's section goes to it whole. */
export function initializationOptions(): object {
  const folders = workspace.workspaceFolders ?? [];
  return {
    globalSettings: settingsOf(undefined),
    settings: folders.map((folder) => ({ ...settingsOf(folder), workspace: folder.uri.toString() })),
  };
}

export function firstFolder(): WorkspaceFolder | undefined {
  return workspace.workspaceFolders?.[0];
}

export function pathsIn(setting: "path" | "interpreter"): string[] {
  // A lone string is an easy slip, and has one meaning.
  const paths = [workspace.getConfiguration(SECTION).get<string | string[]>(setting) ?? []].flat();
  return paths.map((path) => expanded(path, firstFolder()));
}

function settingsOf(folder: WorkspaceFolder | undefined): object {
  const settings = workspace.getConfiguration(undefined, folder ?? null).get<Record<string, unknown>>(SECTION);
  const file = settings?.configuration;
  return { ...settings, configuration: typeof file === "string" ? expanded(file, folder ?? firstFolder()) : file };
}

/** VS Code leaves variables in settings to the extension. */
function expanded(path: string, folder: WorkspaceFolder | undefined): string {
  return path
    .replace(/^~(?=[/\\])|\$\{userHome\}/g, () => homedir())
    .replace(/\$\{workspaceFolder\}/g, (variable) => folder?.uri.fsPath ?? variable)
    .replace(/\$\{env:(\w+)\}/g, (variable, name: string) => process.env[name] ?? variable);
}
