import { posix } from "node:path";
import type { Settings } from "../../ecosystem.ts";
import { lockfileRule } from "../../lockfiles.ts";
import { strings, table, toml } from "../../source.ts";
import { iniSections, isPlain, linesOf, REQUIREMENT_FILES } from "./requirements.ts";

const TOOLS = ["pytest", "coverage", "ruff", "mypy", "flake8", "uv", "hatch", "pdm"];
const ORIGINS = ["git", "branch", "rev", "tag", "url", "path", "file", "source"];
const isPlugin = (requirement: string) => /^pytest[-_](?!asyncio|mock|cov)/i.test(requirement);
const unusual = (requirements: string[]) =>
  requirements
    .filter((item) => !isPlain(item) || isPlugin(item))
    .map((item) => (isPlain(item) ? /^[\w.-]+/.exec(item)?.[0] : item));

/** Python's top-level statements: each starts in the first column, with its decorators. */
const statements = (text: string) =>
  text
    .replaceAll("\r", "")
    .split(/(?<!^@.*\n)^(?=[^\s)\]}#])/m)
    .map((statement) => statement.trim());
const STEERS_PYTEST = /\bdef pytest_|^(pytest_\w+|collect_ignore\w*)\b|autouse\s*=|\b_pytest\b/;
const DEFINES = /^(@|def |async def |class |import |from |\w+(: .*)? = |["'#]|$)/;

export const SETTINGS: Settings[] = [
  lockfileRule(["uv.lock", "poetry.lock"], ["pyproject.toml"]),
  {
    files: ["**/pyproject.toml"],
    parts(text) {
      const pyproject = toml(text);
      const project = table(pyproject.project);
      const { "dev-dependencies": _, ...uv } = table(pyproject, "tool", "uv");
      const { requires: __, ...backend } = table(pyproject["build-system"]);
      const lists = [
        project.dependencies,
        ...Object.values(table(project["optional-dependencies"])),
        ...Object.values(table(pyproject["dependency-groups"])),
      ];
      const poetry = table(pyproject, "tool", "poetry");
      const groups = Object.values(table(poetry.group)).map((group) => table(group).dependencies);
      const inPoetry = [poetry.dependencies, poetry["dev-dependencies"], ...groups]
        .flatMap((listed) => Object.entries(table(listed)))
        .flatMap(([name, spec]) => {
          const origins = [spec].flat().flatMap((each) => ORIGINS.flatMap((key) => table(each)[key] ?? []));
          return origins.length > 0 || isPlugin(name) ? [[name, ...origins]] : [];
        });
      return {
        "Poetry's plugins or sources, or where a dependency comes from": [
          ...inPoetry,
          ...["source", "requires-plugins", "build"].flatMap((key) => poetry[key] ?? []),
          ...Object.entries(table(poetry, "plugins", "pytest11")),
        ],
        ...Object.fromEntries(TOOLS.map((tool) => [`[tool.${tool}]`, table(pyproject, "tool", tool)])),
        "[tool.uv]": uv,
        "the build backend": backend,
        "pytest's plugins": table(project, "entry-points", "pytest11"),
        "pytest's plugins, or where a dependency comes from": unusual(lists.flatMap(strings)),
      };
    },
  },
  {
    files: ["**/{setup.cfg,tox.ini}"],
    parts: (text) => ({
      "the settings of pytest, coverage or a linter": iniSections(
        text.replaceAll("\r", ""),
        /pytest|coverage|mypy|flake8|entry_points/,
      ),
    }),
  },
  {
    files: ["**/setup.py"],
    // Requirements and versions are strings. With those taken out, only the code is left.
    parts: (text) => ({
      "code that runs on install": text.replace(/#.*|(["'])[\w .,<>=!~;[\]:-]*\1|\b\w+_requires?\s*=|[\s,[\]]/g, ""),
      "pytest's plugins": text.match(/pytest11/g),
    }),
  },
  {
    files: REQUIREMENT_FILES.map((glob) => `**/${glob}`),
    parts: (text) => ({ "pytest's plugins, or where a dependency comes from": unusual(linesOf(text)) }),
  },
  {
    files: ["**/conftest.py"],
    parts: (text) => ({
      "hooks or code that acts on every test": statements(text).filter(
        (statement) => STEERS_PYTEST.test(statement) || !DEFINES.test(statement),
      ),
    }),
  },
  {
    files: ["**/{pytest,_pytest,pluggy,coverage,ruff,mypy,unittest,agentikas_pytest}{.py,/__init__.py,/__main__.py}"],
    judge({ path, base }) {
      const parent = posix.dirname(path.replace(/\/__\w+__\.py$/, ""));
      return base.has(path) || base.has(posix.join(parent, "__init__.py"))
        ? []
        : ["would be imported in place of a tool that the checks run"];
    },
  },
  {
    files: [
      "**/{,.}{pytest.ini,pytest.toml,ruff.toml,mypy.ini}",
      "**/{.coveragerc,.flake8,uv.toml,pip.conf,sitecustomize.py,usercustomize.py}",
      "{,src/}{*.pth,*.dist-info,*.egg-info/entry_points.txt}",
    ],
  },
];
