/** code-server on the loopback interface, in a headless Chromium, with a home of its own. */

import assert from "node:assert/strict";
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Browser, type Locator, type Page } from "playwright-core";

const PATIENCE_MS = 180_000;
const BRIEFLY = { timeout: 10_000 };
const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "workbench.editor.useModal": "off",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export function write(path: string, text: string, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

/** Repeats an attempt until it no longer throws. */
export async function eventually(attempt: () => unknown): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(250)) {
    try {
      await attempt();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export class Editor {
  page!: Page;
  private server?: ChildProcess;
  private browser?: Browser;
  private readonly options: string[];
  private readonly environment: NodeJS.ProcessEnv;

  constructor(
    private readonly home: string,
    searchPath: string,
  ) {
    this.options = [
      `--config=${join(home, "config.yaml")}`,
      `--user-data-dir=${join(home, "data")}`,
      `--extensions-dir=${join(home, "extensions")}`,
      "--disable-telemetry",
      "--disable-update-check",
    ];
    this.environment = {
      ...process.env,
      HOME: home,
      PATH: searchPath,
      PASSWORD: randomUUID(),
      EXTENSIONS_GALLERY: "{}",
      // Otherwise it takes its PATH from a login shell.
      VSCODE_CLI: "1",
      // In a terminal of VS Code, these would hand the commands to that editor or move the server.
      VSCODE_IPC_HOOK_CLI: undefined,
      PORT: undefined,
    };
    write(join(home, "data", "User", "settings.json"), JSON.stringify(QUIET_SETTINGS));
  }

  install(...packages: string[]): void {
    const extensions = packages.flatMap((vsix) => ["--install-extension", vsix]);
    execFileSync("code-server", [...this.options, ...extensions], { env: this.environment });
  }

  async start(folder: string): Promise<void> {
    const address = await this.serve();
    this.browser = await chromium.launch({
      executablePath: process.env.KEYLINT_CHROMIUM,
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1100, height: 620 } });
    this.page.setDefaultTimeout(PATIENCE_MS);
    await this.page.request.post(`${address}login`, { form: { password: this.environment.PASSWORD ?? "" } });
    await this.page.goto(`${address}?folder=${encodeURIComponent(folder)}`);
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid && this.server.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
  }

  async open(name: string): Promise<void> {
    await this.page.locator(".explorer-folders-view").getByText(name, { exact: true }).dblclick();
    await this.page.locator(".tab.active", { hasText: name }).waitFor();
  }

  /** The titles that the palette offers for a text. */
  async commands(text: string): Promise<string[]> {
    let titles: string[] = [];
    await this.inPalette(text, async (entries) => {
      await entries.first().waitFor(BRIEFLY);
      titles = await entries.allInnerTexts();
      assert.notEqual(titles.length, 0);
    });
    await this.page.keyboard.press("Escape");
    return titles;
  }

  async run(command: string): Promise<void> {
    await this.inPalette(command, (entries) => entries.filter({ hasText: command }).first().click(BRIEFLY));
  }

  get warnings(): Locator {
    return this.page.locator(".squiggly-warning:visible");
  }

  async waitForWarnings(count: number): Promise<void> {
    if (count > 0) await this.warnings.nth(count - 1).waitFor();
    await this.warnings.nth(count).waitFor({ state: "detached" });
  }

  /** Opens the menu at the first warning, and gives the entry with that title. */
  async quickFix(title: string): Promise<Locator> {
    const entry = this.page.locator(".action-widget .monaco-list-row", { hasText: title });
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.warnings.first().click({ force: true });
      await this.page.keyboard.press("ControlOrMeta+.");
      await entry.waitFor(BRIEFLY);
    });
    return entry;
  }

  async applyQuickFix(title: string): Promise<void> {
    // The menu ignores the pointer until it has moved.
    const entry = await this.quickFix(title);
    await entry.hover({ force: true });
    await entry.click();
  }

  async save(): Promise<void> {
    await this.page.keyboard.press("ControlOrMeta+s");
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-list-item", { hasText: text });
  }

  /** The palette closes whenever something else takes the focus, and lists only the commands known when it opened. */
  private async inPalette(text: string, use: (entries: Locator) => Promise<void>): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(`>${text}`, BRIEFLY);
      await use(this.page.locator(".quick-input-list .monaco-list-row:visible"));
    });
  }

  private async serve(): Promise<string> {
    const server = spawn("code-server", [...this.options, "--bind-addr=127.0.0.1:0", "--disable-proxy"], {
      env: this.environment,
      stdio: ["ignore", "pipe", "inherit"],
      detached: true,
    });
    this.server = server;
    return new Promise((resolve, reject) => {
      server.on("error", reject).on("exit", () => reject(new Error("code-server ended")));
      createInterface(server.stdout).on("line", (line) => {
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+\/)/.exec(line)?.[1];
        if (address) resolve(address);
      });
    });
  }
}
