/** Starting, restarting and stopping `contractlang lsp`. */

import { homedir } from "node:os";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { LANGUAGE, messageOf, programFor } from "./surroundings";

export class Server {
  private client?: LanguageClient;
  private lastStep = Promise.resolve();

  /** `neutralFolder` is where the server runs in an untrusted workspace. */
  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly neutralFolder: string,
  ) {}

  restart(): Promise<void> {
    void this.stop();
    return this.inTurn(() => this.start().catch((error) => void this.complain(messageOf(error))));
  }

  stop(): Promise<void> {
    return this.inTurn(async () => {
      // A server that never started, or has died, cannot be stopped.
      await this.client?.dispose().catch((error) => this.log.warn(messageOf(error)));
      this.client = undefined;
    });
  }

  /** Two restarts at once would leave two servers. */
  private inTurn(step: () => Promise<void>): Promise<void> {
    return (this.lastStep = this.lastStep.then(step));
  }

  private async start(): Promise<void> {
    const contract = vscode.workspace.textDocuments.find((document) => document.languageId === LANGUAGE);
    const { command, env } = await programFor(contract?.uri);
    // Version managers such as pyenv choose a program by the files in the current folder.
    const project = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
    const cwd = vscode.workspace.isTrusted ? project : this.neutralFolder;
    this.log.info(`Starting ${command}`);
    this.client = new LanguageClient(
      LANGUAGE,
      "contractlang",
      { command, args: ["lsp"], options: { cwd, env } },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: LANGUAGE })),
        outputChannel: this.log,
      },
    );
    await this.client.start();
  }

  private async complain(message: string): Promise<void> {
    this.log.error(message);
    const choice = await vscode.window.showWarningMessage(message, "Try again", "Open settings");
    if (choice === "Try again") {
      await this.restart();
    } else if (choice) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "contractlang.path");
    }
  }
}
