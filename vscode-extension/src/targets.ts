/** What a contract is checked against: its started job, a run, or a revision. */

import { execFile } from "node:child_process";
import { readdir } from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import type { Program } from "./programs";

export type Target = { kind: "job" } | { kind: "run"; path: string } | { kind: "base"; revision: string };

/** An entry of `contract runs --format json`. */
export interface RecordedRun {
  run: string;
  started: string;
  verdict: string | null;
  current: boolean;
}

interface Choice extends vscode.QuickPickItem {
  choose(): Target | Thenable<Target | undefined>;
}

const lastChosen = new Map<string, string>();
let lastRevision = "HEAD";

export async function recordedRuns({ command, env }: Program, contract: string, cwd: string): Promise<RecordedRun[]> {
  const args = ["runs", "--format=json", "--", contract];
  const { stdout } = await promisify(execFile)(command, args, { cwd, env, maxBuffer: Infinity });
  return JSON.parse(stdout);
}

/** Gives nothing if the user backs out. */
export async function pickTarget(contract: string, recorded: RecordedRun[]): Promise<Target | undefined> {
  const folder = path.dirname(contract);
  const choices: Choice[] = [
    ...recorded.filter((run) => run.current).map(startedJob),
    { label: "$(git-compare) The changes since a revision…", choose: askRevision },
    ...(await runsBeside(folder)),
    ...recorded.filter((run) => !run.current).map(earlierJob),
    { label: "$(folder-opened) A run folder…", choose: () => browse(folder, true) },
    { label: "$(file) A transcript…", choose: () => browse(folder, false) },
  ];
  const isLast = (choice: Choice) => Number(choice.label === lastChosen.get(contract));
  choices.sort((one, other) => isLast(other) - isLast(one));
  const choice = await vscode.window.showQuickPick(choices, { title: `Check ${path.basename(contract)} against` });
  if (choice) {
    lastChosen.set(contract, choice.label);
  }
  return choice?.choose();
}

function startedJob(run: RecordedRun): Choice {
  return { label: "$(play) The started job", description: startOf(run), choose: () => ({ kind: "job" }) };
}

function earlierJob(run: RecordedRun): Choice {
  return {
    label: `$(history) The job of ${startOf(run)}`,
    description: run.verdict ?? "not checked",
    choose: () => ({ kind: "run", path: run.run }),
  };
}

function startOf(run: RecordedRun): string {
  return new Date(run.started).toLocaleString();
}

async function runsBeside(folder: string): Promise<Choice[]> {
  const runs = path.join(folder, "runs");
  const entries = await readdir(runs, { withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => !entry.name.startsWith(".") && (!entry.isFile() || /\.jsonl?$/.test(entry.name)))
    .map((entry) => ({
      label: `$(${entry.isFile() ? "file" : "folder"}) runs/${entry.name}`,
      choose: () => ({ kind: "run", path: path.join(runs, entry.name) }),
    }));
}

async function askRevision(): Promise<Target | undefined> {
  const prompt = "A branch, tag or commit. HEAD means the changes that are not yet committed.";
  const revision = (await vscode.window.showInputBox({ prompt, value: lastRevision }))?.trim();
  return revision ? { kind: "base", revision: (lastRevision = revision) } : undefined;
}

async function browse(folder: string, wantsFolder: boolean): Promise<Target | undefined> {
  const chosen = await vscode.window.showOpenDialog({
    defaultUri: vscode.Uri.file(folder),
    canSelectFolders: wantsFolder,
    canSelectFiles: !wantsFolder,
    openLabel: "Check",
  });
  return chosen?.[0] && { kind: "run", path: chosen[0].fsPath };
}
