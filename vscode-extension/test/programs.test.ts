import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, test } from "node:test";
import { findProgram, type Surroundings } from "../src/programs";

const root = mkdtempSync(path.join(tmpdir(), "programs-"));
after(() => rmSync(root, { recursive: true }));
const at = (name: string) => path.join(root, name);

for (const folder of ["project/.venv/bin", "project/api/venv/bin", "project/..tools", "project2/bin", "conda/bin"]) {
  mkdirSync(at(folder), { recursive: true });
  writeFileSync(at(`${folder}/contractlang`), "", { mode: 0o755 });
}
writeFileSync(at("conda/bin/python"), "", { mode: 0o755 });
mkdirSync(at("bare/.venv/bin"), { recursive: true });
mkdirSync(at("links"));
symlinkSync(at("project/.venv/bin/contractlang"), at("links/contractlang"));
symlinkSync(at("conda"), at("project/outside"));
symlinkSync(at("project"), at("alias"));

function find(changes: Partial<Surroundings>) {
  const usual = { setting: "", folders: [at("project")], isTrusted: true, env: { PATH: at("project2/bin") } };
  return findProgram({ ...usual, ...changes });
}

test("the setting wins, then the nearest environment, then PATH", () => {
  const cases: [Partial<Surroundings>, string][] = [
    [{ setting: at("conda/bin/contractlang") }, "conda/bin"],
    [{ setting: "api/venv/bin/contractlang" }, "project/api/venv/bin"],
    [{ setting: "${workspaceFolder}/api/venv/bin/contractlang" }, "project/api/venv/bin"],
    [{ contract: at("project/api/jobs/a.contract") }, "project/api/venv/bin"],
    [{ contract: at("project/a.contract") }, "project/.venv/bin"],
    [{ folders: [at("bare")], python: at("conda/bin/python") }, "conda/bin"],
    [{ folders: [at("bare")], python: at("conda") }, "conda/bin"],
    [{ folders: [at("bare")], setting: "contractlang" }, "project2/bin"],
  ];
  for (const [changes, folder] of cases) {
    assert.equal(find(changes).command, at(`${folder}/contractlang`));
  }
});

test("the environment beside a file outside the workspace is not the project's", () => {
  assert.equal(find({ folders: [], contract: at("project/a.contract") }).command, at("project2/bin/contractlang"));
});

test("evidence commands see the project's environment, wherever the program is", () => {
  assert.equal(find({ folders: [at("bare")] }).env.PATH, `${at("bare/.venv/bin")}:${at("project2/bin")}`);
});

test("nothing of an untrusted workspace is run, however it is reached", () => {
  const ways = ["project/.venv/bin", "project/..tools", "project/outside/bin", "alias/outside/bin", "links"].map(at);
  for (const folder of ["project", "alias"]) {
    const env = { PATH: [...ways, ".", "", at("project2/bin")].join(":"), PYTHONPATH: at("project") };
    const found = find({ isTrusted: false, folders: [at(folder)], env });
    assert.deepEqual(found, {
      command: at("project2/bin/contractlang"),
      env: { PATH: `${at("links")}:${at("project2/bin")}` },
    });
  }
  assert.throws(() => find({ isTrusted: false, setting: ".venv/bin/contractlang" }), /Trust the workspace/);
});

test("a missing program is explained, and a wrong setting is not passed over", () => {
  assert.throws(() => find({ folders: [], env: {} }), /pipx install/);
  assert.throws(() => find({ setting: at("conda") }), /contractlang.path names/);
});
