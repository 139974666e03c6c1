import { beforeAll, expect, it } from "vitest";
import { readRequest } from "../../containers/runner/codebase/context/request.ts";
import { codebase } from "./codebase-support.ts";

const times = (count: number, text: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => text(at)).join("");

const METHODS = ["open", "close", "pause", "resume", "flush", "rotate", "reopen", "inspect", "measure", "label"];
const filler = (name: string) => times(120, (at) => `function ${name}${at}(row) {\n  return row.cells[${at}];\n}\n\n`);

const LOGGER = {
  "package.json": '{ "main": "log.js" }\n',
  "log.js": [
    METHODS.map((name) => `function ${name}(log) {\n  log.state = "${name}";\n}\n\n`).join(""),
    "function defaultLineFormatter(entry) {\n  return entry.time + entry.text; // local time, to the second\n}\n\n",
    "function configure(log, given) {\n  log.lineFormatter = given.lineFormatter ?? defaultLineFormatter;\n}\n\n",
    "function utcTime(entry) {\n  return print(entry.time); // UTC, not local time, to the second\n}\n\n",
    filler("column"),
    `function emit(log, entry) {\n${times(90, (at) => `  log.before[${at}].notify(log.sink, ${at});\n\n`)}`,
    "  const out = log.lineFormatter(entry);\n\n  log.sink.write(out);\n\n  log.total += out.length;\n\n",
    `${times(200, (at) => `  log.after[${at}].notify(log.sink, ${at});\n\n`)}}\n\n`,
    filler("cell"),
  ].join(""),
  "log.d.ts": "export function flush(): void;\n",
  "test/log.js": 'test("flushes", () => require("..").flush());\n',
  "test/usage.ts": 'import { flush } from "..";\n\nflush();\n',
  "README.md": [
    "# Log\n\n* [Sponsors](https://example.com)\n* [Forum](https://example.com)\n* [Blog](https://example.com)\n\n",
    `## API\n\n${METHODS.map((name) => `* [${name}](#${name}), one of the calls that every log has had from the first day\n`).join("")}\n`,
    METHODS.map((name) => `### ${name}\n\nCall ${name} to ${name} the log. ${"It is quick. ".repeat(9)}\n\n`).join(""),
  ].join(""),
};

const store = (name: string, words: string) =>
  `class ${name}(Base):\n${times(12, (at) => `    def step_${at}(self, row):\n        """${words}"""\n        return self.rows[${at}]\n\n`)}\n`;
const tests = (name: string, words: string) =>
  `from stores import ${name}\n\n\ndef test_it():\n    assert ${name}()  # ${words}\n`;
const RIVAL = "Count the oldest rows of a store without loading them.";

const STORES = {
  "stores/__init__.py": [
    "class Base:\n    def size(self):\n        return len(self.rows)\n\n\n",
    store("SQLStore", "One step."),
    times(9, (at) => store(`No${at}SQLStore`, RIVAL)),
  ].join(""),
  "stores/count.py": `def count_oldest_rows(store):\n    """${RIVAL}"""\n`,
  "tests/test_sql.py": tests("SQLStore", "works"),
  "tests/test_nosql.py": tests("No1SQLStore", RIVAL),
  "tests/test_count.py": tests("SQLStore", RIVAL),
  "docs/api.rst": `Stores\n======\n\n${times(12, (at) => `.. autoclass:: stores.No${at}SQLStore(url)\n\n   ${RIVAL}\n\n`)}.. autoclass:: stores.SQLStore(url)\n   :members: size\n\n   Keeps tables.\n`,
};

const SMALL = {
  "server/routes.js": "export const routes = [];\n",
  "web/badge.js": "export const badge = (colour) => colour;\n",
  "web/empty.js": "",
  "examples/demo.js": "run();\n",
  "test/routes.test.js": 'test("routes", () => {});\n',
};

const contextOf = async (files: Record<string, string>) => {
  const { answer } = await codebase(files);
  return (query: string, more = {}) =>
    answer("context", { query, ...more }) as Promise<{ text: string; paths: string[] }>;
};

let logger: Awaited<ReturnType<typeof contextOf>>;
beforeAll(async () => {
  logger = await contextOf(LOGGER);
});

it("shows where a new name joins the README's index of its siblings, and no other list", async () => {
  const { text } = await logger("Add discard(), the opposite of flush(). Update the README.");
  expect(text).toMatch(/\[resume].*\n.*\[flush].*\n.*\[rotate]/);
  expect(text).not.toContain("Sponsors");
  expect((await logger("Fix flush(). Update the README.")).text).not.toContain("[resume]");
});

it("takes a TypeScript test of JavaScript code for a test of its types", async () => {
  expect((await logger("Add discard() next to flush(). Update the types.")).paths).toContain("test/usage.ts");
  expect((await logger("Fix flush()")).paths).toEqual(["log.js", "test/log.js"]);
});

it("shows the caller of an option that the request names in words", async () => {
  const { text } = await logger("Make the default line formatter print UTC, not local time, to the second.");
  expect(text).toContain("function emit(log, entry) {");
  expect(text).toContain("log.lineFormatter(entry);\n\n  log.sink.write(out);\n\n  log.total += out.length;");
  expect(text).not.toContain("log.before[40]");
});

it.each([
  ["Speed up HTTPClient", ["HTTPClient"]],
  ["It skips __missing__", ["__missing__"]],
  ["Split the Parser class", ["Parser"]],
  ["The retry decorator calls the same function twice", ["retry"]],
  ["The class drops URLs and IDs", []],
])("reads the names in %j", (query, names) => {
  expect(readRequest(query).terms.flatMap(({ identifier }) => identifier ?? [])).toEqual(names);
});

it("prefers the named class, its test and its reference entry to others that share the request's words", async () => {
  const context = await contextOf(STORES);
  const { text, paths } = await context("Let SQLStore count its oldest rows without loading them. Document it.");
  expect(paths[0]).toBe("stores/__init__.py");
  expect(paths.find((path) => path.startsWith("tests/"))).toBe("tests/test_sql.py");
  expect(text).toContain("class SQLStore(Base):\n    def step_0");
  expect(text).not.toContain("class No1SQLStore");
  expect(text).toContain(".. autoclass:: stores.SQLStore(url)\n   :members: size\n\n   Keeps tables.");
});

it("shows all the code of a small repository, unless the budget is small too", async () => {
  const context = await contextOf(SMALL);
  const { paths } = await context("Give the badge a colour");
  expect(paths.toSorted()).toEqual(["server/routes.js", "test/routes.test.js", "web/badge.js"]);
  expect((await context("Give the badge a colour", { budget_tokens: 45 })).paths).not.toContain("server/routes.js");
});
