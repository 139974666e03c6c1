import { posix } from "node:path";
import { WORK_DIR } from "../../../context.ts";
import type { Check, Ecosystem, Root, Suite } from "../../ecosystem.ts";
import { PROBES_DIR } from "../../probes.ts";
import { isAside, isInside, relativeTo, type Source } from "../../source.ts";
import { runAllAtOnce } from "../../suites/all-at-once.ts";
import { quote } from "../../text.ts";
import { installer, venvOf } from "./install.ts";
import { type Neighbour, neighboursAmong } from "./neighbours.ts";
import { declaredIn, MANIFESTS, REQUIREMENT_FILES, requirementsOf } from "./requirements.ts";
import { SETTINGS } from "./settings.ts";

const SETTING_FILES = [
  "pyproject.toml",
  "setup.cfg",
  "tox.ini",
  "pytest.ini",
  ".coveragerc",
  "mypy.ini",
  ".mypy.ini",
  ".flake8",
];
const BY_DEFAULT = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const BY_CUSTOM = /(^|\/)(tests?\.py|tests?\/[^_/][^/]*\.py)$/;

function pytest(dir: string, args: string, settings: string): Suite {
  const measured = /--cov\b/.test(settings + args);
  const gated = measured && /fail[-_]under/.test(settings + args);
  const options = "-p agentikas_pytest -q --tb=short --continue-on-collection-errors --maxfail=0";
  return {
    runner: "pytest",
    command: `pytest ${args}`.trim(),
    dir,
    gated,
    owns: (file) => /\.(py|rst|md|txt)$/.test(file),
    run: (session, request) =>
      runAllAtOnce(session, request, {
        dir,
        probes: ["agentikas_pytest.py"],
        script({ gate }) {
          const coverage = measured && !gate ? "--no-cov" : "";
          return `PYTHONPATH=${PROBES_DIR}:"$PYTHONPATH" python -m pytest ${args} ${options} ${coverage}`;
        },
      }),
  };
}

const hasSrcLayout = (source: Source, dir: string): boolean =>
  source.under(posix.join(dir, "src")).some((path) => path.endsWith(".py")) &&
  !source.has(posix.join(dir, "src/__init__.py"));

async function describeRoot(
  source: Source,
  dir: string,
  others: string[],
  neighbours: Neighbour[],
): Promise<Root | undefined> {
  const nested = others.filter((other) => other !== dir && isInside(dir, other));
  const files = source
    .under(dir)
    .filter((path) => path.endsWith(".py") && !nested.some((other) => isInside(other, path)))
    .map((path) => relativeTo(dir, path));
  const has = (name: string) => source.has(posix.join(dir, name));
  const settings = (await source.texts(SETTING_FILES.map((name) => posix.join(dir, name)))).join("\n");
  const isProject = MANIFESTS.some(has) && files.length > 0;
  const discovered = files.some((file) => BY_DEFAULT.test(file)) || /python_files/.test(settings);
  const named =
    discovered || !isProject ? [] : files.filter((file) => BY_CUSTOM.test(file) && !file.endsWith("conftest.py"));
  const tested = discovered || named.length > 0;
  if (!tested && !(isProject && dir === ".")) return undefined;

  const packages = files.flatMap((file) => /^((?!tests?\/)\w+)\/__init__\.py$/.exec(file)?.[1] ?? []);
  const hasSrc = hasSrcLayout(source, dir);
  const importRoots = [dir, ...neighbours.map((other) => other.dir)].map((folder) =>
    posix.join(WORK_DIR, folder, hasSrcLayout(source, folder) ? "src" : "."),
  );
  // Only uv reads where its settings say that a dependency comes from.
  const usesUv = has("uv.lock") || /^\[tool\.uv\.(workspace|sources)\b/m.test(settings);
  const typed = /^(files|packages) *=/m.test(/\[(tool\.)?mypy\][^[]*/.exec(settings)?.[0] ?? "")
    ? ""
    : hasSrc
      ? "src"
      : packages.join(" ") || ".";
  const linters: [tool: string, configured: boolean, check: Omit<Check, "dir">][] = [
    [
      "ruff",
      /^\[tool\.ruff/m.test(settings) || has("ruff.toml") || has(".ruff.toml"),
      { name: "lint", command: "ruff check", script: "ruff check --no-fix --output-format=concise" },
    ],
    ["flake8", /^\[flake8\]/m.test(settings), { name: "lint", command: "flake8" }],
    [
      "mypy",
      /^\[(tool\.)?mypy\]/m.test(settings),
      { name: "types", command: `mypy ${typed}`.trim(), script: `mypy --no-pretty ${typed}` },
    ],
  ];
  const inUse = linters.filter(([, configured]) => configured);
  const args = [...named.map(quote), ...nested.map((other) => `--ignore=${quote(relativeTo(dir, other))}`)].join(" ");
  const { runtime } = await requirementsOf(source, dir);
  return {
    dir,
    stack: ["Python", usesUv ? "uv" : "pip"],
    uses: runtime.map((requirement) => requirement.replace(/[^\w.-].*/, "")),
    tools: ["python3"],
    packages: [
      {
        dir,
        dependsOn: neighbours.map((other) => other.dir),
        suites: tested ? [pytest(dir, args, settings)] : [],
        checks: inUse.map(([, , check]) => ({ ...check, dir })),
      },
    ],
    activate: () =>
      `export VIRTUAL_ENV=${venvOf(dir)} PATH=${venvOf(dir)}/bin:"$PATH" PYTHONDONTWRITEBYTECODE=1 PYTHONHASHSEED=0 MYPY_CACHE_DIR=${venvOf(dir)}/.mypy ` +
      `PYTHONPATH=${quote(importRoots.join(":"))}`,
    ...installer(
      { dir, usesUv, neighbours },
      ["pytest", ...(/--cov\b/.test(settings) ? ["pytest-cov"] : []), ...inUse.map(([tool]) => tool)],
      inUse.find(([tool]) => tool === "mypy")?.[2].command,
    ),
    understand(command, folder) {
      const match = /^(?:(?:uv|poetry) run )?(?:python3? -m )?pytest(?: ([^;&|<>]*))?$/.exec(command);
      return match && isInside(dir, folder) && !nested.includes(folder)
        ? [pytest(folder, match[1] ?? "", settings)]
        : undefined;
    },
  };
}

export const python: Ecosystem = {
  async detect(source) {
    const manifests = [...MANIFESTS, "requirements.txt"].flatMap((name) => source.named(name));
    const isWorkspace = /^\[tool\.uv\.workspace\]/m.test(await source.text("pyproject.toml"));
    // A setup.py inside a package is one of its modules.
    const folders = manifests
      .map((path) => posix.dirname(path))
      .filter((dir) => !isAside(dir) && !source.has(`${dir}/__init__.py`));
    const hasLooseTests = source.paths.some(
      (path) => BY_DEFAULT.test(path) && !/(fixtures|testdata|vendor|examples|node_modules)\//.test(path),
    );
    const dirs = isWorkspace
      ? ["."]
      : [...new Set([...folders, ...(folders.length === 0 && hasLooseTests ? ["."] : [])])];
    const neighbours = await neighboursAmong(source, dirs);
    const roots = await Promise.all(dirs.map((dir) => describeRoot(source, dir, dirs, neighbours.get(dir) ?? [])));
    return roots.flatMap((root) => root ?? []);
  },
  settings: SETTINGS,
  dependencies: { files: [...MANIFESTS, ...REQUIREMENT_FILES].map((glob) => `**/${glob}`), of: declaredIn },
};
