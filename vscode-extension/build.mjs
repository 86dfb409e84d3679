// Bundles the extension, and fetches the files that it shares with the Python package.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { buildSync } from "esbuild";

for (const file of ["schemas/handoff.schema.json", "schemas/run.schema.json", "LICENSE"]) {
  cpSync(`../${file}`, file);
}

const options = {
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
};
const { inputs } = buildSync({ ...options, write: false, metafile: true }).metafile;
const packages = new Set(Object.keys(inputs).flatMap((file) => file.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
buildSync({ ...options, footer: { js: [...packages].map(licence).join("\n") } });

// The bundled packages ask that their notices go with their code.
function licence(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `/* ${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(`${folder}/${file}`, "utf8")}*/`;
}
