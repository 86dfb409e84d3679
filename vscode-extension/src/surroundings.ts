/** What VS Code knows that bears on which program to run. */

import * as vscode from "vscode";
import { findProgram, type Program } from "./programs";

export const LANGUAGE = "contractlang";

interface PythonApi {
  environments: { getActiveEnvironmentPath(resource?: vscode.Uri): { path: string } };
}

/** Throws an error that tells the user what to do. */
export async function programFor(contract?: vscode.Uri): Promise<Program> {
  return findProgram({
    setting: vscode.workspace.getConfiguration(LANGUAGE).get("path", "").trim(),
    folders: (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath),
    isTrusted: vscode.workspace.isTrusted,
    contract: contract?.scheme === "file" ? contract.fsPath : undefined,
    python: vscode.workspace.isTrusted ? await selectedPython(contract) : undefined,
    env: process.env,
  });
}

async function selectedPython(contract?: vscode.Uri): Promise<string | undefined> {
  try {
    const python = await vscode.extensions.getExtension<PythonApi>("ms-python.python")?.activate();
    return python?.environments.getActiveEnvironmentPath(contract).path;
  } catch {
    return undefined; // Another extension's fault must not stop this one.
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
