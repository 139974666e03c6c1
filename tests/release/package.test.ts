import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../../cli/paths.ts";
import { removeAll } from "../../containers/runner/workspace/files.ts";
import { commitFiles, git, makeCheckout, scratch } from "../support/git.ts";
import { serveGit } from "../support/http.ts";
import { cleanEnv } from "../support/instance.ts";
import { startModelServer } from "../support/model-server.ts";
import { scripted } from "../support/script.ts";
import { FILES, REQUEST, SCRIPT } from "../support/shop.ts";
import { until } from "../support/tenant.ts";

/** A person's shell: the machine's own Node, and nothing of this checkout or of the npm script that runs the tests. */
const shell = (settings) => {
  const PATH = process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .join(delimiter);
  const own = Object.entries(cleanEnv()).filter(
    ([name]) => !/^(NODE_ENV|NODE_PATH|npm_config_(local_prefix|save_exact))$/.test(name),
  );
  return { ...Object.fromEntries(own), PATH, ...settings };
};
const run = async (cwd, [program, ...args], settings) =>
  (await promisify(execFile)(program, args, { cwd, env: shell(settings) })).stdout;

/** A repository of the files as they are now, with nothing installed or built. */
function freshClone() {
  const clone = scratch();
  const files = git(ROOT, "ls-files", "--cached", "--others", "--exclude-standard").split("\n");
  for (const file of files) if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(clone, file));
  git(clone, "init", "--quiet");
  commitFiles(clone, {});
  return clone;
}

const SOURCES = {
  "a tarball": async (clone) => join(clone, (await run(clone, ["npm", "pack", "--silent"])).trim().split("\n").at(-1)),
  "a git URL": (clone) => `git+file://${clone}`,
};

test.for(Object.keys(SOURCES))(
  "installed from %s, demo, run and start work and write nothing into the package",
  async (name, { onTestFinished }) => {
    const [clone, folder, home] = [freshClone(), scratch(), scratch()];
    onTestFinished(() => Promise.all([clone, folder, home].map(removeAll)));
    writeFileSync(join(folder, "package.json"), "{}");
    await run(folder, ["npm", "install", "--prefer-offline", "--no-audit", await SOURCES[name](clone)]);
    const bin = join(folder, "node_modules/.bin/agentikas");
    const listing = () =>
      execFileSync("find", ["node_modules", "-printf", "%p %T@\n"], {
        cwd: folder,
        encoding: "utf8",
        maxBuffer: 1 << 28,
      }).split("\n");
    const before = new Set(listing());
    const model = await startModelServer(scripted(SCRIPT));
    const own = { AGENTIKAS_HOME: home, PORT: "0" };

    expect(await run(folder, [bin, "demo"], own)).toContain("agentikas/");

    const checkout = makeCheckout(FILES);
    const live = { ...own, ANTHROPIC_API_KEY: "key", ANTHROPIC_BASE_URL: model.url };
    // One works on the checkout that it is in, the other on the same by its address.
    const origin = await serveGit({ url: join(checkout, ".git") });
    const [cwd, ...repo] = name === "a tarball" ? [checkout] : [folder, "--repo", origin.url];
    const task = JSON.parse(await run(cwd, [bin, "run", REQUEST, "--json", ...repo], live));
    expect(git(checkout, "rev-parse", task.branch)).toBe(task.commit);

    const child = spawn(bin, ["start"], { cwd: folder, env: shell(own), stdio: ["ignore", "pipe", "inherit"] });
    const exited = once(child, "exit");
    try {
      let output = "";
      child.stdout.on("data", (chunk) => {
        output += chunk;
      });
      const url = await until(() => /running at (\S+)/.exec(output)?.[1]);
      expect((await fetch(`${url}/health`)).status).toBe(200);
      const [, script] = /src="([^"]+\.js)"/.exec(await (await fetch(url)).text());
      expect((await fetch(new URL(script, url))).headers.get("content-type")).toContain("javascript");
    } finally {
      child.kill();
      await exited;
    }
    expect(listing().filter((line) => !before.has(line))).toEqual([]);
  },
);
