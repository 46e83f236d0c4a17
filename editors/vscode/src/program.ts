/** Finds an installed keylint. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { LogOutputChannel } from "vscode";
import type { SelectedPython } from "./python";
import { firstFolder, pathsIn } from "./settings";

const PATIENCE_MS = 60_000;

export interface Program {
  command: string;
  args: string[];
}

/** The first keylint that runs, or else what to tell the user. */
export async function findProgram(python: SelectedPython, log: LogOutputChannel): Promise<Program | string> {
  const paths = pathsIn("path");
  if (paths.length > 0) {
    return (
      (await firstThatRuns(paths.map(executable), log)) ??
      `keylint does not run from ${paths.join(" or ")}. Correct the setting keylint.path, or remove it.`
    );
  }
  const named = pathsIn("interpreter");
  const interpreters = named.length > 0 ? named : [(await python.interpreter()) ?? []].flat();
  const places = [...interpreters.map((path) => `for ${path}`), "on the PATH"].join(" or ");
  return (
    (await firstThatRuns([...interpreters.map(pythonModule), executable("keylint")], log)) ??
    `keylint is not installed ${places}. With Python 3.11 or newer, run "${interpreters[0] ?? "python"} -m pip ` +
      `install ." in a checkout of keylint, or set keylint.path.`
  );
}

function executable(command: string): Program {
  return { command, args: [] };
}

function pythonModule(interpreter: string): Program {
  // Without -P, a workspace's own `ast.py` or `keylint.py` would be imported.
  return { command: interpreter, args: ["-P", "-m", "keylint"] };
}

async function firstThatRuns(programs: Program[], log: LogOutputChannel): Promise<Program | undefined> {
  const options = { cwd: firstFolder()?.uri.fsPath, timeout: PATIENCE_MS };
  for (const program of programs) {
    try {
      const { stdout } = await promisify(execFile)(program.command, [...program.args, "--version"], options);
      log.info(`Using ${stdout.trim()} from ${program.command}`);
      return program;
    } catch (error) {
      log.info(`No keylint from ${program.command}: ${String(error).trim()}`);
    }
  }
  return undefined;
}
