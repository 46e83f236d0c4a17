/** The one `keylint server` of a window. */

import { commands, window, workspace, type LogOutputChannel } from "vscode";
import { LanguageClient, type DocumentSelector } from "vscode-languageclient/node";
import { findProgram } from "./program";
import { SelectedPython } from "./python";
import { firstFolder, initializationOptions, SECTION } from "./settings";

const DOCUMENTS: DocumentSelector = [
  { language: "python", scheme: "file" },
  { language: "python", scheme: "untitled" },
  // On saving, VS Code asks a notebook's first cell for the fixes, even if it is Markdown.
  { notebook: { scheme: "file" } },
  { notebook: { scheme: "untitled", notebookType: "jupyter-notebook" } },
];

export class Server {
  private readonly python: SelectedPython;
  private client?: LanguageClient;
  /** Starts and stops take turns, or two servers would run. */
  private queue = Promise.resolve();
  private isStartQueued = false;

  constructor(private readonly log: LogOutputChannel) {
    this.python = new SelectedPython(() => void this.restart(), log);
  }

  restart(): Promise<void> {
    if (!this.isStartQueued) {
      this.isStartQueued = true;
      this.enqueue(async () => {
        this.isStartQueued = false;
        await this.stop();
        await this.start();
      });
    }
    return this.queue;
  }

  async fixActiveDocument(): Promise<void> {
    await this.queue;
    const text = window.activeTextEditor?.document;
    // The focus may be on a Markdown cell, or on none.
    const document = text?.languageId === "python" ? text : window.activeNotebookEditor?.notebook;
    if (!this.client?.isRunning()) {
      this.showProblem("keylint is not running.");
    } else if (document) {
      await commands.executeCommand("keylint.applyAutofix", { uri: document.uri.toString() });
    }
  }

  dispose(): Promise<void> {
    this.python.dispose();
    this.enqueue(() => this.stop());
    return this.queue;
  }

  private enqueue(step: () => Promise<void>): void {
    this.queue = this.queue.then(step).catch((error: unknown) => this.log.error(String(error)));
  }

  private async start(): Promise<void> {
    if (!workspace.getConfiguration(SECTION).get("enable")) {
      return;
    }
    const program = await findProgram(this.python, this.log);
    if (typeof program === "string") {
      this.showProblem(program);
      return;
    }
    this.client = new LanguageClient(
      SECTION,
      "keylint",
      { command: program.command, args: [...program.args, "server"], options: { cwd: firstFolder()?.uri.fsPath } },
      { documentSelector: DOCUMENTS, initializationOptions: initializationOptions(), outputChannel: this.log },
    );
    await this.client.start();
  }

  private async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // A server that has failed or hangs must not keep the next one from starting.
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  private showProblem(message: string): void {
    const buttons: Record<string, () => unknown> = {
      "Try again": () => this.restart(),
      Settings: () => commands.executeCommand("workbench.action.openSettings", `${SECTION}.path`),
      "Show logs": () => this.log.show(),
    };
    void window.showWarningMessage(message, ...Object.keys(buttons)).then((label) => label && buttons[label]?.());
  }
}
