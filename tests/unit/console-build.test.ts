import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../../cli/paths.ts";
import { scratch } from "../support/git.ts";

test("the console is built once per content, whole, and a broken one stops nothing", async () => {
  const root = scratch();
  for (const path of ["package.json", "cli/paths.ts", "cli/instance/console.ts", "core/errors.ts", "core/hash.ts"])
    cpSync(join(ROOT, path), join(root, path));
  for (const folder of ["web", "node_modules"]) mkdirSync(join(root, folder));
  for (const name of ["vite", "zod"]) symlinkSync(join(ROOT, "node_modules", name), join(root, "node_modules", name));
  writeFileSync(join(root, "web/index.html"), '<script type="module" src="./main.js"></script>');
  const start = 'console.log(await (await import("./cli/instance/console.ts")).buildConsole("unused") ?? "")';
  const build = () => promisify(execFile)(process.execPath, ["--input-type=module", "-e", start], { cwd: root });

  writeFileSync(join(root, "web/main.js"), 'import "./missing.js";');
  expect(await build()).toEqual({ stdout: "\n", stderr: expect.stringMatching(/could not be built.*missing\.js/s) });

  writeFileSync(join(root, "web/main.js"), "document.title = 1;");
  const [first, second] = await Promise.all([build(), build()]);
  expect(second).toEqual(first);
  expect(readFileSync(join(first.stdout.trim(), "index.html"), "utf8")).toContain("/assets/");
  expect(readdirSync(join(first.stdout.trim(), ".."))).toHaveLength(1);

  rmSync(join(root, "node_modules/vite"));
  expect(await build()).toEqual(first);
});
