import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseConfig } from "../../containers/runner/checks/config.ts";
import { coverageErrors, diagnosticsOf } from "../../containers/runner/checks/diagnostics.ts";
import { expandScript } from "../../containers/runner/checks/ecosystems/javascript/scripts.ts";
import { sortSteps } from "../../containers/runner/checks/ecosystems/javascript/steps.ts";
import { projectMap } from "../../containers/runner/checks/project-map.ts";
import { readTap } from "../../containers/runner/checks/suites/reports.ts";

function sorted(scripts: Record<string, string>, tscEmits = false) {
  const { suites, checks } = sortSteps(expandScript(scripts, "test", "."), {
    builds: [],
    settings: "",
    usesTape: false,
    tscEmits,
  });
  return [
    ...checks.map(({ name, command, notRun }) => `${notRun ? "left out" : name}: ${command}`),
    ...suites.map(({ runner, command, gated, builds = [], dir }) => {
      const notes = [gated && "gated", dir !== "." && `in ${dir}`, ...builds.map((build) => `after ${build.command}`)];
      return [`${runner || "opaque"}: ${command}`, ...notes.filter(Boolean)].join(", ");
    }),
  ];
}

describe("test scripts", () => {
  it.each<[Record<string, string>, string[]]>([
    [
      {
        pretest: "npm run lint",
        lint: "eslint .",
        postlint: "tsc",
        test: "tape 'test/*.js'",
        posttest: "npx npm@'>= 10' audit",
      },
      ["lint: eslint .", "types: tsc", "left out: npm@'>= 10' audit", "tape: tape 'test/*.js'"],
    ],
    [
      { test: "standard | snazzy && nyc --check-coverage yarn unit", unit: "mocha" },
      ["lint: standard", "mocha: nyc --check-coverage mocha, gated"],
    ],
    [{ test: "nyc mocha && nyc check-coverage --lines 90" }, ["mocha: nyc mocha, gated"]],
    [{ test: "cross-env TZ=UTC npx jest --watch" }, ["jest: TZ=UTC jest --watch"]],
    [{ test: "run-s test:*", "test:a": "vitest", "test:types": "tsd" }, ["types: tsd", "vitest: vitest"]],
    [
      { test: "pnpm run unit -- --runInBand", unit: "node --experimental-vm-modules node_modules/jest/bin/jest.js" },
      ["jest: node --experimental-vm-modules node_modules/jest/bin/jest.js --runInBand"],
    ],
    [
      { test: "cd web && dotenv -e .env.test -- vitest run" },
      ["vitest: dotenv -e .env.test -- env vitest run, in web"],
    ],
    [
      { test: "node --import tsx --test 'src/**/*.test.ts'" },
      ["node:test: node --import tsx --test 'src/**/*.test.ts'"],
    ],
    [{ test: "mocha || true" }, ["opaque: mocha || true"]],
    [{ test: "node --test $(find . -name '*.spec.js')" }, ["opaque: node --test $(find . -name '*.spec.js')"]],
    [{ test: "for f in t/*; do node $f; done" }, ["opaque: for f in t/*; do node $f; done"]],
    [{ test: "npm test" }, []],
  ])("takes %j apart", (scripts, expected) => {
    expect(sorted(scripts)).toEqual(expected);
  });

  it("runs a compiler that emits before the tests, and as a check", () => {
    expect(sorted({ test: "tsc && mocha dist" }, true)).toEqual(["types: tsc", "mocha: mocha dist, after tsc"]);
  });

  it("accepts any text as a script", async () => {
    const token = fc.constantFrom(
      ..."npm run test a npx cd env nyc node --test tape -r && || | ; ( ) ' \" $( A=1 -- > & #".split(" "),
    );
    const script = fc.array(token, { maxLength: 8 }).map((tokens) => tokens.join(" "));
    await fc.assert(
      fc.property(script, script, (test, a) => Array.isArray(sorted({ test, a }))),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("errors in a check's output", () => {
  it.each([
    ["tsc", "src/a.ts(3,7): error TS2322: Wrong type.\n  More about it.", "error TS2322: Wrong type."],
    [
      "eslint",
      "\n/work/web/src/a.ts\n  3:7  error  Unused    no-unused-vars\n  4:1  warning  Meh  eqeqeq\n",
      "Unused no-unused-vars",
    ],
    ["standard", "standard: Use JavaScript Standard Style\n  /work/web/src/a.ts:3:7: Missing space.", "Missing space."],
    [
      "biome",
      "::error title=lint/style/useConst,file=src/a.ts,line=3,endLine=3,col=1,endColumn=4::Use const.",
      "lint/style/useConst: Use const.",
    ],
    ["tsd", "  src/a.ts:3:7\n  ✖  3:7  Expected an error.", "Expected an error."],
    ["tstyche", "Error: Not assignable.\n\n  3 | x\n\n      at ./src/a.ts:3:7\n", "Not assignable."],
    [
      "mypy",
      "src/a.ts:3: error: Already defined on line 1\nsrc/a.ts:3: note: See here",
      "error: Already defined on another line",
    ],
  ])("reads %s", (_tool, output, message) => {
    expect(diagnosticsOf(output, "web")).toEqual([{ file: "web/src/a.ts", line: 3, message }]);
  });

  it("gives a missed threshold the same words whatever was measured", () => {
    const missed = (percent: number) =>
      coverageErrors(`ERROR: Coverage for lines (${percent}%) does not meet global threshold (100%)`);
    expect(missed(97.5)).toHaveLength(1);
    expect(missed(97.5)).toEqual(missed(80));
  });

  it("takes nothing from TAP that stops short of its plan", () => {
    expect(readTap("1..2\nok 1 - a\nnot ok 2 - b\n")?.map(({ status }) => status)).toEqual(["passed", "failed"]);
    expect(readTap("1..2\nok 1 - a\n")).toBeUndefined();
  });
});

describe("agentikas.toml", () => {
  it.each([
    ['service = ["redis"]', /unknown key "service" \(the keys here are install, setup, services/],
    ['services = ["mysql"]', /services\[0\]: must be "redis" or "postgres", or have both/],
    ['[deadlines]\ntest = "10m"', /deadlines\.test: .*seconds/],
    ['[tests]\ncommand = "make"', /tests: .*\[\[tests\]\]/],
    ['[[tests]]\ncommand = "make"\njunit = "../a.xml"', /tests\[0\]\.junit: must be a path inside/],
    ["\nsetup = “make”", /line 2/],
  ])("explains %j", (text, message) => {
    expect(() => parseConfig(text)).toThrow(message);
  });
});

it("keeps the map of any tree small, and lists all of a small one", () => {
  expect(projectMap(["a.js", "src/b.js", "src/deep/c.js", ".hidden"])).toBe("./: a.js\nsrc/: b.js\nsrc/deep/: c.js");
  const large = Array.from({ length: 30_000 }, (_, n) => `packages/p${n % 300}/src/m${n % 7}/file${n}.ts`);
  expect(projectMap(large).length).toBeLessThan(1500);
  expect(projectMap(large)).toContain("p0/(100)");
});
