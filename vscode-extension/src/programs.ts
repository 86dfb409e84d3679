/** Finding `contractlang` and the project's Python environment. Nothing here runs a program. */

import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

export interface Surroundings {
  /** The value of `contractlang.path`. */
  setting: string;
  /** The workspace folders. */
  folders: string[];
  isTrusted: boolean;
  /** The contract that is being worked on. */
  contract?: string;
  /** The interpreter that the Python extension has selected. */
  python?: string;
  env: NodeJS.ProcessEnv;
}

export interface Program {
  command: string;
  env: NodeJS.ProcessEnv;
}

const IS_WINDOWS = process.platform === "win32";
// Not `contract`, which other tools also install.
const NAME = IS_WINDOWS ? "contractlang.exe" : "contractlang";
const SCRIPTS = IS_WINDOWS ? "Scripts" : "bin";
const ENVIRONMENTS = [".venv", "venv"];

/** Throws an error that tells the user what to do. */
export function findProgram(around: Surroundings): Program {
  const mayRun = (file: string) => around.isTrusted || !around.folders.some((folder) => isInside(file, folder));
  const project = projectScripts(around);
  const pathKey = Object.keys(around.env).find((key) => key.toUpperCase() === "PATH") ?? "PATH";
  // An empty or relative entry would mean whichever folder happens to be current.
  const onPath = (around.env[pathKey] ?? "").split(path.delimiter).filter((entry) => path.isAbsolute(entry));

  const found = candidates(around, [...project, ...onPath]).filter(isProgram);
  const command = found.find(mayRun);
  if (command === undefined) {
    throw new Error(whyNot(around.setting, found.length > 0));
  }
  if (around.isTrusted) {
    // Evidence commands such as `pytest` should be the project's own, as they are in its terminal.
    const entries = [...project.slice(0, 1), around.env[pathKey] ?? []].flat();
    return { command, env: { ...around.env, [pathKey]: entries.join(path.delimiter) } };
  }
  const { PYTHONPATH: _, ...env } = around.env;
  return { command, env: { ...env, [pathKey]: onPath.filter(mayRun).join(path.delimiter) } };
}

function candidates({ setting, folders }: Surroundings, searched: string[]): string[] {
  if (setting === "" || setting === path.basename(setting)) {
    const name = setting === "" || setting === "contractlang" ? NAME : setting;
    return searched.map((folder) => path.join(folder, name));
  }
  const written = setting.replace(/^~(?=[\\/])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  return path.isAbsolute(written) ? [path.normalize(written)] : folders.map((folder) => path.join(folder, written));
}

/** The folders of programs in the project's environments, the nearest to the contract first. */
function projectScripts({ folders, contract, python }: Surroundings): string[] {
  const homes: string[] = [];
  let above = contract && path.dirname(contract);
  while (above && !homes.includes(above) && folders.some((folder) => isBelow(above!, folder))) {
    homes.push(above);
    above = path.dirname(above);
  }
  const scripts = [...homes, ...folders].flatMap((home) => ENVIRONMENTS.map((name) => path.join(home, name, SCRIPTS)));
  if (python && path.isAbsolute(python)) {
    // The Python extension names either an interpreter or its environment. Conda's on Windows is above `Scripts`.
    const home = isProgram(python) ? path.dirname(python) : python;
    scripts.push(path.basename(home) === SCRIPTS ? home : path.join(home, SCRIPTS));
  }
  return scripts.filter((folder) => existsSync(folder));
}

function whyNot(setting: string, isInWorkspace: boolean): string {
  if (isInWorkspace) {
    return "The only contractlang program is inside this workspace. Trust the workspace, or install one outside it.";
  }
  if (setting !== "") {
    return `The setting contractlang.path names "${setting}", which is not a program.`;
  }
  return (
    'The contractlang program was not found. Install it with "pipx install ." in its checkout, ' +
    "or into this project's .venv with pip, or set contractlang.path."
  );
}

/** A link into the folder counts, and so does one that the folder holds. */
function isInside(file: string, folder: string): boolean {
  const spellings = (name: string) => (existsSync(name) ? [name, realpathSync.native(name)] : [name]);
  const steps = [file];
  for (let above = path.dirname(file); !steps.includes(above); above = path.dirname(above)) {
    steps.push(above);
  }
  return steps.flatMap(spellings).some((step) => spellings(folder).some((root) => isBelow(step, root)));
}

function isBelow(file: string, folder: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
