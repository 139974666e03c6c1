import { posix } from "node:path";
import { matcher } from "#core/policy/paths.ts";
import { relativeTo, type Source, strings, type Table, table, toml } from "../../source.ts";

export const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg"];
export const REQUIREMENT_FILES = [
  "{,*[-_]}requirements{,[-_]*}.txt",
  "requirements/*.txt",
  "{test,tests}/requirements*.txt",
];
const isRequirementFile = matcher(REQUIREMENT_FILES);

/** One section of an INI file, as text. */
export const iniSections = (text: string, name: RegExp): string[] =>
  text
    .split(/^(?=\[)/m)
    .filter((section) => name.test(/^\[(.*)\]/.exec(section)?.[1] ?? "\0"))
    .map((section) => section.trim());

export const linesOf = (text: string): string[] =>
  text
    .replace(/\\\r?\n/g, " ")
    .split("\n")
    .map((line) => line.replace(/(^|\s)#.*|\s--hash.*/g, "").trim())
    .filter(Boolean);

/** A name and a version range, which can be fetched without running anything. */
export const isPlain = (requirement: string): boolean =>
  /^\w[\w.-]*(\[[\w, -]*\])? *($|[<>=!~;(][^@/{]*$)/.test(requirement);

/** Groups for tests if there are any, else the one for development, which tends to be much larger. */
function forTests(names: string[]): string[] {
  const tests = names.filter((name) => /(^|[-_/])test(s|ing)?($|[-_./])/.test(name));
  return tests.length > 0 ? tests : names.filter((name) => /(^|[-_/])dev(elop(ment)?)?($|[-_.])/.test(name));
}

function group(groups: Table, name: string, depth = 0): string[] {
  return [groups[name] ?? []].flat().flatMap((item) => {
    const included = table(item)["include-group"];
    return included && depth < 9 ? group(groups, String(included), depth + 1) : strings(item);
  });
}

const poetryNames = (dependencies: unknown) => Object.keys(table(dependencies)).filter((name) => name !== "python");

export interface Requirements {
  /** Whether the folder is itself a package to install. */
  installable: boolean;
  extras: string[];
  groups: string[];
  files: string[];
  runtime: string[];
  forTesting: string[];
  /** What the extras, the files and the build will ask for, as far as can be read. */
  foreseen: string[];
}

export async function requirementsOf(source: Source, dir: string): Promise<Requirements> {
  const [project = "", setup = "", cfg = "", tox = ""] = await source.texts(
    [...MANIFESTS, "tox.ini"].map((name) => posix.join(dir, name)),
  );
  const pyproject = toml(project);
  const optional = table(pyproject, "project", "optional-dependencies");
  const groups = table(pyproject, "dependency-groups");
  const poetry = table(pyproject, "tool", "poetry");
  const hatch = table(pyproject, "tool", "hatch", "envs");
  const candidates = source
    .under(dir)
    .filter((path) => path.endsWith(".txt") && isRequirementFile(relativeTo(dir, path)))
    .map((path) => relativeTo(dir, path));
  const files = [...candidates.filter((path) => /^requirements(\/base)?\.txt$/.test(path)), ...forTests(candidates)];
  const legacyExtras = [...`${setup}\n${cfg}`.matchAll(/["'](\w+)["']\s*:|^(\w+) *=/gm)].map(
    ([, a, b]) => a ?? String(b),
  );
  const extras = forTests([
    ...Object.keys(optional),
    ...legacyExtras.filter((name) => /^(test|tests|testing|dev)$/.test(name)),
  ]);
  const toxDeps = /^deps *=(.*(?:\n[ \t]+.*)*)/m.exec(iniSections(tox, /^testenv$/).join())?.[1] ?? "";
  const chosenGroups = forTests(Object.keys(groups));
  return {
    installable: setup !== "" || ["project", "build-system"].some((key) => key in pyproject) || "name" in poetry,
    extras,
    groups: chosenGroups,
    files,
    runtime: [...strings(table(pyproject, "project").dependencies), ...poetryNames(poetry.dependencies)],
    forTesting: [
      ...chosenGroups.flatMap((name) => group(groups, name)),
      ...strings(table(pyproject, "tool", "uv")["dev-dependencies"]),
      ...poetryNames(poetry["dev-dependencies"]),
      ...forTests(Object.keys(table(poetry.group))).flatMap((name) =>
        poetryNames(table(poetry, "group", name).dependencies),
      ),
      ...["default", "test", "hatch-test"].flatMap((name) => strings(table(hatch[name]).dependencies)),
      ...linesOf(toxDeps),
    ].filter(isPlain),
    foreseen: [
      ...strings(table(pyproject, "build-system").requires ?? ["setuptools", "wheel"]),
      ...(/hatchling/.test(project) ? ["editables"] : []),
      ...extras.flatMap((name) => strings(optional[name])),
      ...(await source.texts(files.map((file) => posix.join(dir, file)))).flatMap(linesOf),
    ],
  };
}

export function declaredIn(text: string, path: string): Record<string, string> {
  const pyproject = toml(path.endsWith(".toml") ? text : "");
  const lists = [
    table(pyproject, "project").dependencies,
    ...Object.values(table(pyproject, "project", "optional-dependencies")),
    ...Object.values(table(pyproject, "dependency-groups")),
    poetryNames(table(pyproject, "tool", "poetry").dependencies),
    path.endsWith(".txt") ? linesOf(text) : [],
    path.endsWith(".cfg") ? linesOf(/^install_requires *=(.*(?:\n[ \t]+.*)*)/m.exec(text)?.[1] ?? "") : [],
    path.endsWith(".py")
      ? [...(/install_requires *= *\[.*?["',\s]\]/s.exec(text)?.[0] ?? "").matchAll(/(["'])(.*?)\1/g)].map(
          (match) => match[2],
        )
      : [],
  ];
  const parsed = lists.flatMap(strings).map((requirement) => /^(\w[\w.-]*)(?:\[.*?\])?(.*)/.exec(requirement));
  return Object.fromEntries(
    parsed.flatMap((match) => (match ? [[match[1]?.toLowerCase(), match[2]?.trim() || "*"]] : [])),
  );
}
