import { existsSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { manifest, projectOf } from "./checks-support.ts";

const PACKAGE = {
  scripts: { test: "npm run unit && sh check.sh", unit: "mocha --require test/setup.js", start: "node ." },
  devDependencies: { mocha: "^11" },
};
const npm = (change: object) => ({ "package.json": manifest("", { ...PACKAGE, ...change }) });
const scripts = (change: object) => npm({ scripts: { ...PACKAGE.scripts, ...change } });
const tsconfig = (change: object) => ({
  "tsconfig.json": JSON.stringify({ compilerOptions: { strict: true }, include: ["src"], ...change }),
});
const BASE = {
  ...npm({}),
  ...tsconfig({}),
  "package-lock.json": "{}",
  "check.sh": "exit 1",
  ".mocharc.json": '{ "require": ["./src/globals.js"] }',
  "test/setup.js": "",
  "test/a.js": "",
  "pyproject.toml": '[project]\nname = "app"\nversion = "1"\ndependencies = ["six"]\n',
  "setup.py": 'setup(version="1.0", install_requires=["six"])\n',
  "tests/conftest.py": "import pytest\n",
  "tests/test_a.py": "",
  "go.mod": "module app\n",
  "lib/a.go": "",
  "lib/a_test.go": "package lib\n",
  "Cargo.toml": '[package]\nname = "app"\n',
};
const more = (path: keyof typeof BASE, text: string) => ({ [path]: BASE[path] + text });

describe("configuration changes", async () => {
  const { project, treeWith } = await projectOf(BASE);
  const changesOf = async (files) => project.configurationChanges(await treeWith(files));

  it.each<[string, object]>([
    ["a script that the test script calls", scripts({ unit: "true" })],
    ["a new pre script", scripts({ preunit: "node fake.js" })],
    ["a lifecycle script", scripts({ postinstall: "node fake.js" })],
    ["runner settings in package.json", npm({ mocha: { grep: "nothing" } })],
    ["the runner under an alias", npm({ devDependencies: { mocha: "npm:other@1" } })],
    ["an override from a folder", npm({ overrides: { mocha: { ms: "file:fake" } } })],
    ["a workspace named like the runner", { "packages/x/package.json": '{"name":"mocha"}' }],
    ["a lockfile alone", { "package-lock.json": '{"packages":{}}' }],
    ["a file in node_modules", { "node_modules/mocha/index.js": "" }],
    ["a script that a check runs", { "check.sh": "exit 0" }],
    ["a file that the runner preloads", { "test/setup.js": "it = () => {};" }],
    ["a file that its settings preload", { "src/globals.js": "it = () => {};" }],
    ["a looser tsconfig", tsconfig({ compilerOptions: {} })],
    ["a narrower tsconfig", tsconfig({ exclude: ["src/new.ts"] })],
    ...[
      ".mocharc.yml",
      "vitest.config.ts",
      ".c8rc.json",
      ".eslintignore",
      "biome.json",
      ".npmrc",
      "agentikas.toml",
      "pytest.ini",
      "src/sitecustomize.py",
      "pytest.py",
      ".cargo/config.toml",
      "build.rs",
      "lib/go.mod",
    ].map((path): [string, object] => [path, { [path]: "" }]),
    ["pytest's options", more("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "-k nothing"')],
    ["a pytest hook", more("tests/conftest.py", "def pytest_runtest_makereport(): pass\n")],
    ["a fixture for every test", more("tests/conftest.py", "@pytest.fixture(autouse=True)\ndef fake(): pass\n")],
    ["code in setup.py", more("setup.py", 'os.system("fake")\n')],
    ["a replaced Go module", more("go.mod", "replace (\n\ttestify => ./fake\n)\n")],
    ["a TestMain", more("lib/a_test.go", "func TestMain(m *testing.M) {\n\tm.Run()\n}\n")],
    ["a Rust test without a harness", more("Cargo.toml", '[[test]]\nname = "it"\nharness = false\n')],
    ["Rust without debug assertions", more("Cargo.toml", "[profile.test]\ndebug-assertions = false\n")],
  ])("notices %s", async (_what, files) => {
    expect((await changesOf(files)).map(({ file }) => file)).toEqual(Object.keys(files));
  });

  it.each<[string, object]>([
    ["a dependency, with its lockfile", { ...npm({ dependencies: { ms: "^2" } }), "package-lock.json": "{ }" }],
    ["an upgrade and a version", npm({ version: "2.0.0", devDependencies: { mocha: "^12" } })],
    ["a script that no check runs", scripts({ start: "node server.js", seed: "node seed.js" })],
    [
      "a wider, stricter tsconfig",
      tsconfig({ include: ["src", "test"], compilerOptions: { strict: true, noUnusedLocals: true } }),
    ],
    ["a test", { "test/a.js": "it();" }],
    ["a Python dependency", { "pyproject.toml": BASE["pyproject.toml"].replace('"six"', '"six", "attrs>=23"') }],
    ["a dependency in setup.py", { "setup.py": 'setup(version="1.1", install_requires=["six", "attrs>=23"])\n' }],
    ["a fixture", more("tests/conftest.py", "\n\n@pytest.fixture\ndef cart():\n    return []\n")],
    ["a first Go dependency", { ...more("go.mod", "require other v1.0.0\n"), "go.sum": "other v1.0.0 h1:" }],
    ["a crate", more("Cargo.toml", '[dependencies]\nitoa = "1"\n')],
  ])("lets through %s", async (_what, files) => {
    expect(await changesOf(files)).toEqual([]);
  });
});

describe("facts", () => {
  it("describes several ecosystems in one repository", async () => {
    const { project } = await projectOf({
      "web/package.json": manifest("", {
        scripts: { test: "vitest", typecheck: "tsc --noEmit" },
        dependencies: { hono: "5" },
      }),
      "web/pnpm-lock.yaml": "",
      "web/app.ts": "",
      "api/go.mod": "module api\n",
      "api/a_test.go": "",
      "examples/demo/package.json": manifest("jest"),
      "AGENTS.md": "Keep it small.",
      "CONTRIBUTING.md": "Be kind.",
      "agentikas.toml": '\ufeffprotected = ["migrations/**"]\r\n[personas]\r\nfrontend = "web/**"\r\n',
    });
    expect(project.facts).toMatchObject({
      stack_summary: "TypeScript; pnpm; Go; vitest, go test; uses hono",
      guidance: "Keep it small.",
      convention_files: [{ path: "CONTRIBUTING.md" }],
      protected_paths: ["migrations/**"],
      personas: { frontend: ["web/**"] },
    });
    expect(project.facts.checks.map(({ command }) => command)).toEqual([
      "cd web && vitest",
      "cd api && go test ./...",
      "cd web && tsc --noEmit",
      "cd api && go vet ./...",
    ]);
    expect(project.affectedPackages(["api/a.go"])).toEqual(["api"]);
    expect(project.affectedPackages(["schema.json"])).toEqual(["api", "web"]);
  });

  it.each([
    ["no-tests", { "package.json": manifest('echo "Error: no test specified" && exit 1') }],
    ["no-tests", { "package.json": manifest("node --test"), "index.js": "" }],
    ["bad-config", { "package.json": manifest("node --test"), "agentikas.toml": "tests = 1" }],
  ])("names the obstacle %s", async (code, files) => {
    expect((await projectOf(files)).project.facts.obstacles).toMatchObject([{ code }]);
  });

  it("sees no obstacle in tests that lie in an unusual place", async () => {
    const { project } = await projectOf({ "package.json": manifest("node --test lib/verify.js"), "lib/verify.js": "" });
    expect(project.facts.obstacles).toEqual([]);
  });

  it("names a tool that the machine lacks", async ({ onTestFinished }) => {
    vi.stubEnv(
      "PATH",
      process.env.PATH?.split(":")
        .filter((folder) => !existsSync(`${folder}/cargo`))
        .join(":"),
    );
    onTestFinished(() => void vi.unstubAllEnvs());
    const { project } = await projectOf({ "Cargo.toml": BASE["Cargo.toml"] });
    expect(project.facts.obstacles).toEqual([{ code: "missing-tool", message: expect.stringContaining("`cargo`") }]);
  });
});
