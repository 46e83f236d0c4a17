/** The environment that is selected in Microsoft's Python extension, which need not be installed. */

import { PVSC_EXTENSION_ID, PythonExtension } from "@vscode/python-extension";
import { extensions, type Disposable, type LogOutputChannel } from "vscode";
import { firstFolder } from "./settings";

export class SelectedPython implements Disposable {
  private subscription?: Disposable;

  constructor(
    private readonly onChange: () => void,
    private readonly log: LogOutputChannel,
  ) {}

  async interpreter(): Promise<string | undefined> {
    if (!extensions.getExtension(PVSC_EXTENSION_ID)) {
      return undefined;
    }
    try {
      const { environments } = await PythonExtension.api();
      this.subscription ??= environments.onDidChangeActiveEnvironmentPath(this.onChange);
      const selected = await environments.resolveEnvironment(environments.getActiveEnvironmentPath(firstFolder()));
      return selected?.executable.uri?.fsPath;
    } catch (error) {
      this.log.warn("The Python extension named no environment:", error);
      return undefined;
    }
  }

  dispose(): void {
    this.subscription?.dispose();
  }
}
