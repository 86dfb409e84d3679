import * as vscode from "vscode";
import { Checker } from "./checking";
import { Server } from "./server";
import { LANGUAGE } from "./surroundings";

// What follows the name tells our header from `contract Token {` in another tool's file.
const HEADER = /^(?:\s|#[^\n]*\n)*(?=(?:contract|policy)\s+\w+\b(?!\s*(?:[{(:;]|(?:is|extends)\b)))/;

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("Contract language server", { log: true });
  const report = vscode.window.createOutputChannel("Contract check");
  const checker = new Checker(report);
  const lensesChanged = new vscode.EventEmitter<void>();
  const restart = () => server?.restart();
  server = new Server(log, context.extensionPath);
  context.subscriptions.push(
    checker,
    log,
    report,
    lensesChanged,
    vscode.commands.registerCommand("contractlang.check", (uri?: vscode.Uri) => checker.check(uri, false)),
    vscode.commands.registerCommand("contractlang.checkAgainst", (uri?: vscode.Uri) => checker.check(uri, true)),
    vscode.commands.registerCommand("contractlang.restart", restart),
    vscode.languages.registerCodeLensProvider(
      { language: LANGUAGE, scheme: "file" },
      { provideCodeLenses: checkLenses, onDidChangeCodeLenses: lensesChanged.event },
    ),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("contractlang.path") && restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => {
      lensesChanged.fire();
      return restart();
    }),
  );
  await restart();
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}

function checkLenses(document: vscode.TextDocument): vscode.CodeLens[] {
  const before = vscode.workspace.isTrusted && HEADER.exec(document.getText());
  if (!before) {
    return [];
  }
  const { range } = document.lineAt(document.positionAt(before[0].length));
  const lens = (title: string, command: string) =>
    new vscode.CodeLens(range, { title, command, arguments: [document.uri] });
  return [lens("Check contract", "contractlang.check"), lens("Check against…", "contractlang.checkAgainst")];
}
