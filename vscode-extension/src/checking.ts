/** The "Check contract" command. The server sees the new report by itself, and shows it on the clauses. */

import { spawn } from "node:child_process";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Program } from "./programs";
import { LANGUAGE, messageOf, programFor } from "./surroundings";
import { pickTarget, recordedRuns, type Target } from "./targets";

const VERDICTS = new Map<unknown, string>([
  [0, "accepted"],
  [1, "rejected"],
  [3, "undecided"],
]);

export class Checker {
  private readonly running = new AbortController();
  private isBusy = false;

  constructor(private readonly report: vscode.OutputChannel) {}

  /** Unless `alwaysAsks`, a job that has been started is checked without a question. */
  async check(uri: vscode.Uri | undefined, alwaysAsks: boolean): Promise<void> {
    if (this.isBusy) {
      return void vscode.window.showInformationMessage("A check is already running.");
    }
    this.isBusy = true;
    try {
      await this.chooseAndRun(uri ?? vscode.window.activeTextEditor?.document.uri, alwaysAsks);
    } catch (error) {
      void vscode.window.showErrorMessage(messageOf(error));
    } finally {
      this.isBusy = false;
    }
  }

  dispose(): void {
    this.running.abort();
  }

  private async chooseAndRun(uri: vscode.Uri | undefined, alwaysAsks: boolean): Promise<void> {
    // A key binding or another extension can call a command that the menus hide.
    if (!vscode.workspace.isTrusted) {
      throw new Error("A check runs the contract's commands, so it needs a trusted workspace.");
    }
    if (uri?.scheme !== "file") {
      throw new Error("Only a contract that is saved as a file can be checked.");
    }
    const program = await programFor(uri);
    const cwd = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath ?? path.dirname(uri.fsPath);
    const recorded = await recordedRuns(program, uri.fsPath, cwd);
    const isStarted = recorded.some((run) => run.current);
    const target: Target | undefined =
      isStarted && !alwaysAsks ? { kind: "job" } : await pickTarget(uri.fsPath, recorded);
    // A started job is judged by its pinned contract, and saving an edit would count against the agent.
    if (target && (target.kind === "job" || (await saveContracts()))) {
      await this.run(program, checkArguments(uri, target, cwd), cwd);
    }
  }

  private async run({ command, env }: Program, args: string[], cwd: string): Promise<void> {
    this.report.replace(`contract ${args.join(" ")}\n\n`);
    this.report.show(true);
    const progress = { location: vscode.ProgressLocation.Notification, title: "Checking", cancellable: true };
    await vscode.window.withProgress(progress, (_, cancellation) => {
      const child = spawn(command, args, {
        cwd,
        env,
        stdio: ["ignore", "pipe", "pipe"],
        signal: this.running.signal,
        killSignal: "SIGINT",
      });
      // As with Ctrl+C, the checker then ends the commands that it started.
      cancellation.onCancellationRequested(() => child.kill("SIGINT"));
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding("utf8").on("data", (text: string) => this.report.append(text));
      }
      return new Promise((resolve, reject) => child.on("close", resolve).on("error", reject)).then((code) => {
        if (cancellation.isCancellationRequested) {
          this.report.appendLine("Cancelled.");
        } else if (VERDICTS.has(code)) {
          // The report leads with it, but the panel shows the end.
          this.report.appendLine(`Verdict: ${VERDICTS.get(code)}`);
        } else {
          throw new Error("Nothing was judged. The output says why.");
        }
      });
    });
  }
}

function checkArguments(contract: vscode.Uri, target: Target, cwd: string): string[] {
  const options = vscode.workspace.getConfiguration(LANGUAGE, contract).get<string[]>("checkArguments", []);
  const base = target.kind === "base" ? [`--base=${target.revision}`] : [];
  const files = [contract.fsPath, ...(target.kind === "run" ? [target.path] : [])];
  const shortened = files.map((file) => (file.startsWith(cwd + path.sep) ? path.relative(cwd, file) : file));
  return ["check", ...options, ...base, "--", ...shortened];
}

/** The policies that a contract uses may have been edited too. */
async function saveContracts(): Promise<boolean> {
  const edited = vscode.workspace.textDocuments.filter(
    (document) => document.languageId === LANGUAGE && document.isDirty && !document.isUntitled,
  );
  return (await Promise.all(edited.map((document) => document.save()))).every(Boolean);
}
