// A new user's first hour with the packaged extension. `.ci/steps/vscode.sh` runs this.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { until, which, withWorkbench } from "./workbench.mjs";

const [scratch, screenshots] = process.argv.slice(2);
const folder = path.join(scratch, "shop");
const bin = path.join(scratch, "bin");
const ownProgramRan = path.join(scratch, "own-program-ran");
const contractlang = which("contractlang");
const env = {
  PATH: [bin, path.dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
  HOME: path.join(scratch, "home"),
  CONTRACTLANG_HOME: path.join(scratch, "store"),
};
// A shell, or VS Code's own tasks, would make something else of this name.
const NEW = "-new ${env:HOME} $(touch oops) é.contract";
const WRITTEN = `contract tidy

unit "Move everyone to the free plan."

use "std/no-stubs"

accept {
  require "the result is there": exists("RESULT.md")
}

evidence {
  people = table from "people.csv" key id
}

outcome {
  require "all are free": every p in people: p.plan == "free" and has(people[p.id])
}
`;
const WISH = `contract wish

unit "Ask your question here."

accept {
  require len(changes) < 5
  require no c in changes: "noqa" in c.added
  require not changed("run/**")
}
`;
const DESK = `policy desk
tools { tool "run_it" is shell(script) command "./ci/quick" is test }
evidence { db = database from "shop.db" people = table from "people.csv" key id }
effects { allow update db.customers(plan),people(plan) where row.plan=="free" }
`;
const LINE = ".editor-instance .view-line";
const LENS = ".codelens-decoration a";
const REPORT = ".part.panel .view-line";

function write(name, text, mode) {
  mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  writeFileSync(path.join(folder, name), text, { mode });
}

function run(program, ...args) {
  execFileSync(program, args, { cwd: folder, env, stdio: "pipe" });
}

async function untrustedWorkspace(code) {
  await code.open("expire-trials.contract");
  await code.see(".notification-toast", "The only contractlang program is inside this workspace");
  await code.screenshot("untrusted");
  symlinkSync(contractlang, path.join(bin, "contractlang"));
  await code.find(".notification-toast .monaco-button", "Try again").click();
  await code.hover("consequence", "at stake");
  assert.equal(await code.page.locator(LENS).count(), 0);
  assert.ok(!existsSync(ownProgramRan));

  await code.command("Manage Workspace Trust");
  await code.find(".workspace-trust-editor .monaco-button", "Trust").click();
  await code.see(".workspace-trust-editor", "You trust this folder");
  await code.command("View: Close All Editors");
  await code.gone(".workspace-trust-editor");
  await code.open("expire-trials.contract");
  await until("the project's own program", () => existsSync(ownProgramRan));
}

async function verdictOfARunFolder(code) {
  await code.find(LENS, "Check contract").click();
  await code.see(".quick-input-list", "runs/all-moved");
  await code.screenshot("targets");
  await code.pick("runs/one-missed");
  await code.see(REPORT, "Verdict: rejected");
  await code.see(LINE, "✗ rejected (partial)");
  await code.gone(".notification-toast", "Checking");
  await code.screenshot("report");
  await code.command("View: Toggle Panel Visibility");
  await code.see(LINE, "✗ broken (49 of 50)");
  await code.hover("(49 of 50)", "customers id=37");
  await code.page.getByText("Checking for quick fixes").waitFor({ state: "hidden" });
  await code.screenshot("finding");
  await code.hover("customers", "At the start");
  await code.screenshot("evidence-value");
  await code.hover("expired", "50 rows");
  // This one is docs/images/editor.png.
  await code.screenshot("editor", { ...(await code.find(".part.editor").boundingBox()), height: 760 });
}

async function writingFromNothing(code) {
  await code.open(NEW);
  await code.complete("con", "contract");
  await code.type("tidy");
  await code.press("Tab");
  await code.type("Move everyone to the free plan.");
  await code.press("Escape", "Escape", "End", "Enter");
  await code.complete("us", "use");
  await code.complete("std/no-s", "std/no-stubs");
  await code.press("Escape", "Control+End", "Enter");
  await code.complete("evid", "evidence");
  await code.press("Escape", "Escape", "End", "Shift+Home");
  await code.complete("tab", "table");
  await code.type("people");
  await code.press("Tab");
  await code.complete("peo", "people.csv");
  await code.press("Escape", "Control+End", "Enter");
  await code.complete("outc", "outcome");
  await code.type("all are free");
  await code.press("Tab");
  await code.complete("ever", "every");
  await code.type("p");
  await code.press("Tab");
  await code.complete("peo", "people");
  await code.press("Tab");
  await code.type("p.");
  await code.suggested(".suggest-widget", "plan");
  await code.screenshot("completion");
  await code.complete("pl", "plan");
  await code.type(' == "free" and has(peeple[p.id])');
  await code.press("Escape");
  await code.hover("peeple", "no name `peeple`");
  await code.see(".squiggly-error");
  await code.screenshot("squiggle");
  await code.offerFix(13, 72, "people");
  await code.press("Enter");
  await code.gone(".squiggly-error");
  await code.command("Format Document");
  await code.see(".editor-instance .line-numbers", "17");
}

async function verdictOfTheWorkspace(code) {
  await code.find(LENS, "Check contract").click();
  await code.pick("The changes since a revision");
  await code.see(".quick-input-message", "A branch, tag or commit");
  await code.press("Enter");
  await code.see(LINE, "✗ broken (0 of 2)");
  await code.gone(".notification-toast", "Checking");
  assert.equal(readFileSync(path.join(folder, NEW), "utf8"), WRITTEN);

  run(contractlang, "start", "--", NEW);
  write("people.csv", "id,plan\n1,free\n2,free\n");
  write("RESULT.md", "Both are free.\n");
  await code.command("Check contract");
  await code.see(LINE, "✓ accepted (verified)");
  await code.screenshot("accepted");
  assert.ok(!existsSync(path.join(folder, "oops")));
}

async function helpForANewcomer(code) {
  write("wish.contract", WISH);
  await code.open("wish.contract");
  await code.hover("len", "count");
  await code.screenshot("foreign-spelling");
  await code.offerFix(6, 12, "count");
  await code.screenshot("foreign-fix");
  await code.press("Enter");
  await code.gone(".squiggly-error");
  await code.see(".squiggly-warning");
  await code.hover("noqa", "only a line that is exactly");
  await code.screenshot("warning");
  await code.offerFix(7, 30, "within each line");
  await code.screenshot("warning-fix");
  await code.press("Enter");
  await code.see(LINE, 'some line in c.added: "noqa" in line');
  await code.hover("run/**", "did you mean `runs/`?");
  await code.screenshot("near-folder");
  await code.offerFix(8, 25, "runs/");
  await code.press("Enter");
  await code.hover("Ask your question", "placeholder");
  await code.screenshot("placeholder");
  await code.goTo(3, 7);
  await code.press("Shift+End");
  await code.type('Fix the bug."');
  await code.gone(".squiggly-warning");
  await code.press("Escape", "Control+End", "Enter");
  await code.type("all tests");
  await code.suggested(".suggest-widget .monaco-list-row.focused .label-name", "All tests pass");
  await code.suggested(".suggest-details", "suite.dodged");
  await code.screenshot("recipe");
  await code.press("Tab");
  await code.see(LINE, "suite = tests from run");
  await code.see(LINE, "all tests really pass");
  await code.screenshot("recipe-inserted");
  await code.gone(".squiggly-error");
}

async function partsToolsAndDatabases(code) {
  cpSync(path.join(folder, "runs/all-moved/before/shop.db"), path.join(folder, "shop.db"));
  write("billing.contract", "# The one who may give money back.\npolicy billing\nbudget { calls 1 }\n");
  write("runs/desk/events.jsonl", '{"type": "call", "tool": "credit", "args": {}, "agent": "billing"}\n'.repeat(2));
  write("desk.contract", DESK);
  await code.command("View: Toggle Panel Visibility");
  await code.open("desk.contract");
  await code.hover("shell", "Tools that run commands");
  await code.goTo(4, 27);
  await code.press("Control+Space");
  await code.suggested(".suggest-widget", "customers");
  await code.screenshot("tables");
  await code.goTo(1, 12);
  await code.press("Enter");
  await code.complete("deleg", "delegate");
  await code.type("billing");
  await code.press("Tab");
  await code.complete("./bi", "./billing.contract");
  await code.press("Escape");
  await code.hover("./billing.contract", "give money back");
  await code.screenshot("delegate");
  await code.command("Format Document");
  await code.see(LINE, 'db.customers(plan), people(plan) where row.plan == "free"');
  await code.press("Control+s");
  await code.gone(".tab.active.dirty");
  assert.throws(() => run(contractlang, "check", "desk.contract", "runs/desk"), { status: 1 });
  await code.hover("✗ broken (0 of 1", "billing: calls 1");
  await code.screenshot("part-verdict");
}

async function coloursOfTheWholeLanguage(code) {
  cpSync("../tests/lsp/samples/everything.contract", path.join(folder, "everything.contract"));
  write("outside.json", "{}");
  await code.open("everything.contract");
  await code.hover("Finding", "title");
  for (const line of [42, 82]) {
    await code.goTo(line, 1);
    await code.screenshot(`colours-${line}`);
  }
  // Only the server can tell a table before a bracket from a function.
  const colourOf = (word) => code.find(`${LINE} > span > span`, word).getAttribute("class");
  await until("the server's colours", async () => (await colourOf("people")) === (await colourOf("customers")));
}

async function handoffSchema(code) {
  write("handoff.json", '{"status": "finished"}\n');
  await code.open("handoff.json");
  await code.see(".squiggly-warning");
  await code.hover("finished", "unestablished");
}

mkdirSync(bin);
mkdirSync(env.HOME);
// VS Code takes its environment from a login shell.
writeFileSync(path.join(env.HOME, ".profile"), `PATH='${env.PATH}'\n`);
cpSync("../examples/expire-trials", folder, { recursive: true });
write(".venv/bin/contractlang", `#!/bin/sh\ntouch '${ownProgramRan}'\nexec '${contractlang}' "$@"\n`, 0o755);
write(".vscode/settings.json", JSON.stringify({ "contractlang.path": ".venv/bin/contractlang" }));
write("people.csv", "id,plan\n1,trial\n2,trial\n");
run("git", "init");
run("git", "add", ".");
run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Start");
write(NEW, "");

await withWorkbench({ scratch, folder, env, screenshots }, async (code) => {
  const steps = [
    untrustedWorkspace,
    verdictOfARunFolder,
    writingFromNothing,
    verdictOfTheWorkspace,
    helpForANewcomer,
    partsToolsAndDatabases,
    coloursOfTheWholeLanguage,
    handoffSchema,
  ];
  for (const step of steps) {
    await step(code);
    console.log(`ok: ${step.name}`);
  }
});
