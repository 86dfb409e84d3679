// Real VS Code with the packaged extension, in a browser. All that it writes stays in a scratch folder.
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const ADDRESS = "127.0.0.1:8471";
// Only a failure waits this long. On a busy machine the first start of the server alone takes half a minute.
const PATIENCE_MS = 120_000;
const SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "chat.disableAIFeatures": true,
  "security.workspace.trust.startupPrompt": "never",
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.hover.above": false,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "workbench.editor.useModal": "off",
  "git.enabled": false,
  "files.autoSave": "off",
};

export function which(name) {
  return execFileSync("which", [name], { encoding: "utf8" }).trim();
}

export async function until(what, isTrue) {
  for (const end = Date.now() + PATIENCE_MS; !(await isTrue()); await sleep(100)) {
    if (Date.now() > end) throw new Error(`waited in vain for ${what}`);
  }
}

export async function withWorkbench({ scratch, folder, env, screenshots }, use) {
  const data = path.join(scratch, "data");
  mkdirSync(path.join(data, "User"), { recursive: true });
  writeFileSync(path.join(data, "User/settings.json"), JSON.stringify(SETTINGS));
  const folders = ["--user-data-dir", data, "--extensions-dir", path.join(scratch, "extensions")];
  const options = { env: { ...env, HOME: path.join(scratch, "home"), EXTENSIONS_GALLERY: "{}" }, stdio: "ignore" };
  const program = which("code-server");
  execFileSync(program, [...folders, "--install-extension", path.resolve("contractlang.vsix")], { env: options.env });
  const quiet = ["--auth", "none", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const server = spawn(program, [...folders, "--bind-addr", ADDRESS, ...quiet], { ...options, detached: true });
  let browser;
  try {
    await until("code-server", () => fetch(`http://${ADDRESS}/healthz`).then((reply) => reply.ok, () => false));
    browser = await chromium.launch({
      executablePath: which("chromium"),
      args: ["--disable-background-networking", "--disable-component-update"],
    });
    const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.route((url) => url.host !== ADDRESS, (route) => route.abort());
    await page.goto(`http://${ADDRESS}/?folder=${encodeURIComponent(folder)}`);
    const workbench = new Workbench(page, screenshots);
    await use(workbench).catch(async (error) => {
      await workbench.screenshot("failure");
      console.error((await page.locator(".monaco-workbench").innerText()).replaceAll("\n", " | "));
      throw error;
    });
  } finally {
    await browser?.close();
    process.kill(-server.pid, "SIGKILL");
  }
}

class Workbench {
  constructor(page, screenshots) {
    this.page = page;
    this.screenshots = screenshots;
  }

  /** The editor writes each space as a no-break space. */
  find(selector, text = "") {
    const pattern = new RegExp(text.replace(/[^\w\s]/g, "\\$&").replace(/ /g, "\\s"));
    return this.page.locator(selector, { hasText: pattern }).filter({ visible: true }).first();
  }

  see(selector, text) {
    return this.find(selector, text).waitFor();
  }

  gone(selector, text) {
    return this.find(selector, text).waitFor({ state: "hidden" });
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  type(text) {
    return this.page.keyboard.type(text, { delay: 25 });
  }

  pick(text) {
    return this.find(".quick-input-list .monaco-list-row", text).click();
  }

  async command(title) {
    await this.press("F1");
    await this.find(".quick-input-box input").fill(`>${title}`);
    await this.pick(title);
  }

  async open(name) {
    await this.find(".explorer-item", name).dblclick();
    await this.see(".tab.active", name);
    await this.find(".editor-instance .view-lines").waitFor();
  }

  async goTo(line, column) {
    await this.page.mouse.move(0, 0);
    await this.press("Escape", "Control+g");
    await this.find(".quick-input-box input").fill(`:${line}:${column}`);
    await this.press("Enter");
    await this.see(".statusbar-item", `Ln ${line}, Col ${column}`);
  }

  /** Types the start of a word, and accepts the suggestion that comes first. */
  async complete(start, label) {
    await this.type(start);
    await this.suggested(".suggest-widget .monaco-list-row.focused .label-name", label);
    await this.press("Tab");
  }

  /** A busy editor may not open the list by itself. Once it is open, the same keys show its details. */
  suggested(selector, text) {
    return until(`the suggestion "${text}"`, async () => {
      if (await this.appears(selector, text, 8000)) return true;
      await this.press("Control+Space");
      return false;
    });
  }

  /** A hover that was asked for too early does not come by itself. */
  async hover(word, text) {
    let timeout = 2000;
    await until(`a hover with "${text}"`, async () => {
      await this.page.mouse.move(0, 0);
      await this.find(".editor-instance .view-line > span > span", word).hover();
      return this.appears(".monaco-hover", text, (timeout += 1000));
    });
  }

  /** Opens the quick fixes at a place, until the one that is meant comes first. */
  async offerFix(line, column, title) {
    let timeout = 2000;
    await until(`the fix "${title}"`, async () => {
      await this.goTo(line, column);
      await this.press("Control+.");
      return this.appears(".action-widget .monaco-list-row.focused", title, (timeout += 1000));
    });
  }

  appears(selector, text, timeout) {
    return this.find(selector, text).waitFor({ timeout }).then(() => true, () => false);
  }

  screenshot(name, clip) {
    return this.page.screenshot({ path: path.join(this.screenshots, `${name}.png`), clip });
  }
}
