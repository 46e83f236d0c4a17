/** One sitting in the real editor; each step starts where the last one ended. `tests/test_vscode.py` runs this. */

import { createVSIX } from "@vscode/vsce";
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { Editor, eventually, write } from "./editor";

const STORE = "_prices = {}";
const FUNCTION = `def price(product: str, size: int, currency: str):
    key = (product, size)
    if key not in _prices:
        _prices[key] = quote(product, size, currency)
    return _prices[key]`;
const FILE = `from shop import quote\n\n${STORE}\n\n\n${FUNCTION}\n`;
const CELLS = ["%pip install shop\nfrom shop import quote", STORE, FUNCTION];
const DOUBTFUL = "def put(values, key, value):\n    key = key.lower()\n    values[key] = value\n";
const FIX = "Add `currency` to the key";
const ACKNOWLEDGE = "Acknowledge `currency`";

const fixed = (text: string) => text.replace("(product, size)", "(product, size, currency)");
const acknowledged = (text: string) => text.replace("(product, size)", "(product, size)  # keylint: ignore[currency]");

const home = mkdtempSync(join(tmpdir(), "keylint-"));
const project = join(home, "my shop");
const launcher = join(home, "bin", "keylint");
const launches = join(home, "launches");
const folders = (process.env.PATH ?? "").split(delimiter).filter((each) => !existsSync(join(each, "keylint")));
// conda-forge's code-server runs on the first `node` that it finds, which must be the one beside it.
const ownNode = folders.filter((each) => existsSync(join(each, "code-server")));
const editor = new Editor(home, [join(home, "bin"), ...ownNode, ...folders].join(delimiter));
let hasFailed = false;

function writeLauncher(path: string): void {
  write(path, `#!/bin/sh\necho "$@" >> '${launches}'\nexec "$KEYLINT_PYTHON" -P -m keylint "$@"\n`, 0o755);
}

function configure(settings: object): void {
  const manual = readFileSync("../../docs/editors.md", "utf8");
  const onSave = JSON.parse(/```json\n([^`]*codeActionsOnSave[^`]*)```/.exec(manual)?.[1] ?? "") as object;
  write(join(project, ".vscode", "settings.json"), JSON.stringify({ ...onSave, ...settings }));
}

function notebook(): string {
  const code = CELLS.map((source) => ({ cell_type: "code", source, metadata: {}, outputs: [], execution_count: null }));
  const cells = [{ cell_type: "markdown", source: "Prices", metadata: {} }, ...code];
  return JSON.stringify({ cells, metadata: { language_info: { name: "python" } }, nbformat: 4, nbformat_minor: 2 });
}

function saved(name: string): string | string[] {
  const text = readFileSync(join(project, name), "utf8");
  if (!name.endsWith(".ipynb")) return text;
  const { cells } = JSON.parse(text) as { cells: { source: string | string[] }[] };
  return cells.slice(1).map((cell) => [cell.source].flat().join(""));
}

function step(name: string, run: () => Promise<void>): void {
  void test(name, async (context) => {
    if (hasFailed) return context.skip("an earlier step failed");
    await run().catch(async (error: unknown) => {
      hasFailed = true;
      context.diagnostic(`The screen is in ${resolve("dist/failure.png")}`);
      await editor.page.screenshot({ path: "dist/failure.png" });
      throw error;
    });
  });
}

/** Opens a document with one finding, and expects the action to remove it. */
function editingStep(what: string, name: string, act: () => Promise<void>, edited: (text: string) => string): void {
  const isNotebook = name.endsWith(".ipynb");
  write(join(project, name), isNotebook ? notebook() : FILE);
  step(`${what} in a ${isNotebook ? "notebook" : "file"}`, async () => {
    await editor.open(name);
    await editor.waitForWarnings(1);
    await act();
    await editor.waitForWarnings(0);
    // An ordinary save would apply the fix, whatever the action did.
    await editor.run("File: Save without Formatting");
    await eventually(() => assert.deepEqual(saved(name), isNotebook ? CELLS.map(edited) : edited(FILE)));
    await editor.page.locator(".tab.dirty").waitFor({ state: "detached" });
    await editor.run("View: Close All Editors");
  });
}

before(async () => {
  write(join(project, "prices.py"), FILE);
  write(join(project, "headers.py"), DOUBTFUL);
  // keylint imports a module of this name, and must not get the project's.
  write(join(project, "argparse.py"), "raise SystemExit(1)\n");
  configure({});
  writeLauncher(launcher);
  const packagePath = join(home, "python.vsix");
  const unpublished = { dependencies: false, skipLicense: true, allowMissingRepository: true };
  await createVSIX({ cwd: resolve("test/python-stand-in"), packagePath, ...unpublished });
  editor.install(resolve("keylint.vsix"), packagePath);
  await editor.start(project);
});

after(async () => {
  await editor.stop();
  rmSync(home, { recursive: true, maxRetries: 5 });
});

step("a workspace that is not trusted starts nothing", async () => {
  await editor.open("prices.py");
  await editor.page.locator("#status\\.workspaceTrust").waitFor();
  await editor.page.locator(".statusbar").getByText("No environment").waitFor();
  assert.doesNotMatch((await editor.commands("keylint: Restart server")).join(), /keylint/);
  assert.equal(existsSync(launches), false);
});

step("once it is trusted, keylint from the PATH shows the finding", async () => {
  await editor.run("Workspaces: Manage Workspace Trust");
  await editor.page
    .locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ })
    .first()
    .click();
  await editor.page.locator("#status\\.workspaceTrust").waitFor({ state: "detached" });
  await editor.run("View: Close All Editors");
  await editor.open("prices.py");
  await editor.waitForWarnings(1);
  assert.equal(readFileSync(launches, "utf8"), "--version\nserver\n");
  await editor.run("View: Toggle Problems");
  await editor.page.locator(".markers-panel").getByText("`currency` changes the cached value").waitFor();
  if (process.env.KEYLINT_SCREENSHOT) {
    await editor.run("View: Toggle Primary Side Bar Visibility");
    await editor.quickFix(FIX);
    await editor.page.screenshot({ path: process.env.KEYLINT_SCREENSHOT });
    await editor.page.keyboard.press("Escape");
    await editor.run("View: Toggle Primary Side Bar Visibility");
  }
  await editor.run("View: Toggle Panel Visibility");
});

for (const suffix of ["py", "ipynb"]) {
  const fixAll = () => editor.run("keylint: Fix all auto-fixable problems");
  editingStep("the quick fix", `fix.${suffix}`, () => editor.applyQuickFix(FIX), fixed);
  editingStep("acknowledging", `accept.${suffix}`, () => editor.applyQuickFix(ACKNOWLEDGE), acknowledged);
  editingStep("fixing on save", `save.${suffix}`, () => editor.save(), fixed);
  editingStep("the command to fix all", `all.${suffix}`, fixAll, fixed);
}

step("without keylint, a message says how to install it", async () => {
  await editor.open("prices.py");
  await editor.waitForWarnings(1);
  rmSync(launcher);
  await editor.run("keylint: Restart server");
  await editor.notification(/keylint is not installed on the PATH.*pip install/).waitFor();
  await editor.waitForWarnings(0);
});

step("selecting an environment starts its keylint", async () => {
  await editor.run("Select the test environment");
  await editor.waitForWarnings(1);
});

step("keylint.path comes first, and the server gets the other settings", async () => {
  configure({ "keylint.path": ["missing/keylint"] });
  await editor.notification("keylint does not run from missing/keylint").waitFor();
  await editor.waitForWarnings(0);
  writeLauncher(join(project, "tools", "keylint"));
  configure({ "keylint.path": ["missing/keylint", "${workspaceFolder}/tools/keylint"], "keylint.strict": true });
  await editor.waitForWarnings(1);
  await editor.open("headers.py");
  await editor.page.locator(".squiggly-info").waitFor();
});
