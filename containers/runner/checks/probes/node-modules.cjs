// After a fetch, whichever package manager did it: `survey` notes the packages that have install scripts and where
// each program comes from; `resurvey` also fails if that has changed; `build` runs the scripts that are still due;
// `compile` does the same for native add-ons.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const [verb, stateFile = ""] = process.argv.slice(2);
/** @type {{due: Record<string, boolean>, built: string[], bins: Record<string, string>, native: string[]}} */
const state = fs.existsSync(stateFile)
  ? JSON.parse(fs.readFileSync(stateFile, "utf8"))
  : { due: {}, built: [], bins: {}, native: [] };

const STAGES = ["preinstall", "install", "postinstall"];
/** Git hooks and browsers are of no use here, and banners of none anywhere. */
const POINTLESS =
  /(^|\/)(pre-commit|husky|lefthook|simple-git-hooks|core-js.*|cypress|puppeteer|playwright.*|electron|.*driver)$/;
const SYSTEM_PROGRAMS = /^(node|sh|bash|env|npm|npx|find|ls|rm|git)$/;

const list = (/** @type {string} */ dir) => (fs.existsSync(dir) ? fs.readdirSync(dir, { withFileTypes: true }) : []);
const manifestOf = (/** @type {string} */ dir) => JSON.parse(fs.readFileSync(`${dir}/package.json`, "utf8"));
const idOf = (/** @type {string} */ dir) => `${dir}@${manifestOf(dir).version}`;

/**
 * Deepest first, which is near enough to dependencies first. Links lead to workspaces, or to pnpm's own copies.
 * @param {string} dir
 * @returns {Generator<string>}
 */
function* packagesIn(dir) {
  for (const entry of list(dir)) {
    const child = path.join(dir, entry.name);
    if (!entry.isDirectory()) continue;
    const inner = /^(@[^+]*|\.pnpm)$/.test(entry.name) ? child : `${child}/node_modules`;
    yield* packagesIn(inner);
    if (fs.existsSync(`${child}/package.json`)) yield child;
  }
}

function survey() {
  [state.due, state.native] = [{}, []];
  for (const dir of packagesIn(path.resolve("node_modules"))) {
    const { name = "", scripts = {} } = manifestOf(dir);
    const native = fs.existsSync(`${dir}/binding.gyp`);
    if (POINTLESS.test(name) || state.built.includes(idOf(dir))) continue;
    if (native || STAGES.some((stage) => scripts[stage])) state.due[dir] = native;
    if (native) state.native.push(name);
  }
  for (const { name } of list("node_modules/.bin")) {
    const bin = `node_modules/.bin/${name}`;
    const target = fs.lstatSync(bin).isSymbolicLink() ? fs.readlinkSync(bin) : fs.readFileSync(bin, "utf8");
    const owner = /\.\.\/(?:\.pnpm\/[^/]+\/node_modules\/)?((?:@[^/]+\/)?[^/]+)\//.exec(target)?.[1] ?? "";
    const earlier = state.bins[name];
    if (verb === "resurvey" && (earlier === undefined ? SYSTEM_PROGRAMS.test(name) : earlier !== owner)) {
      console.log(
        `${owner} would replace the program \`${name}\`, which the checks rely on. Take it out of the patch.`,
      );
      process.exitCode = 1;
    }
    state.bins[name] = owner;
  }
  if (Object.values(state.due).includes(false)) console.log("Install scripts are due.");
  if (fs.existsSync("patches") && state.bins["patch-package"]) spawnSync("node_modules/.bin/patch-package");
}

/** @param {boolean} native */
function build(native) {
  const prefix = path.resolve(fs.realpathSync(process.execPath), "../..");
  const headers = fs.existsSync(`${prefix}/include/node`) ? { npm_config_nodedir: prefix } : {};
  for (const dir of Object.keys(state.due).filter((due) => state.due[due] === native)) {
    // npm gives the scripts their usual variables and node-gyp, wherever the package came from.
    const { scripts = {} } = manifestOf(dir);
    const stages = STAGES.filter((stage) => scripts[stage]).map((stage) => ["run", stage, "--ignore-scripts"]);
    const commands = stages.length > 0 ? stages : [["exec", "-c", "node-gyp rebuild"]];
    const env = { ...process.env, ...headers, JOBS: "max" };
    if (commands.every((args) => spawnSync("npm", args, { cwd: dir, env, stdio: "inherit" }).status === 0)) {
      delete state.due[dir];
      state.built.push(idOf(dir));
    } else process.exitCode = 1;
  }
}

if (verb?.endsWith("survey")) survey();
else build(verb === "compile");
fs.writeFileSync(stateFile, JSON.stringify(state));
