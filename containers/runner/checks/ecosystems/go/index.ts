import { posix } from "node:path";
import type { Ecosystem, Root } from "../../ecosystem.ts";
import { lockfileRule, stampOf, updateLayer, withBaseLockfiles } from "../../lockfiles.ts";
import { digest, isAside, isInside, type Source } from "../../source.ts";
import { quote } from "../../text.ts";
import { toolStamp } from "../../tools.ts";
import { goSuite } from "./suite.ts";

/** The lines of one directive of go.mod, whether they stand alone or in a block. */
const directives = (text: string, name: string): string[] =>
  [...text.matchAll(new RegExp(`^${name}\\s*(?:\\(([^)]*)\\)|(.*))`, "gm"))]
    .flatMap(([, block, line]) => (block ?? String(line)).split("\n"))
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("//"));

const required = (text: string): Record<string, string> =>
  Object.fromEntries(
    directives(text, "require")
      .filter((line) => !line.includes("// indirect"))
      .map((line) => line.split(/\s+/)),
  );

function describeRoot(source: Source, dir: string, modules: Map<string, string>): Root {
  const text = String(modules.get(dir));
  const [manifest, sums] = [posix.join(dir, "go.mod"), posix.join(dir, "go.sum")];
  const nested = source
    .named("go.mod")
    .map((path) => posix.dirname(path))
    .filter((other) => other !== dir && isInside(dir, other));
  const suite = goSuite(dir, nested);
  const inRoot = (script: string) => `cd ${quote(dir)} && ${script}`;
  const inWorkspace = source.named("go.work").some((path) => isInside(posix.dirname(path), manifest));
  const vendored = source.has(posix.join(dir, "vendor/modules.txt"));
  return {
    dir,
    stack: ["Go"],
    uses: Object.keys(required(text)).map((path) => posix.basename(path.replace(/\/v\d+$/, ""))),
    tools: ["go"],
    packages: [
      {
        dir,
        // The modules of a workspace can import each other without saying so.
        dependsOn: [...modules]
          .filter(([, other]) => inWorkspace || String(directives(other, "module")[0]) in required(text))
          .map(([other]) => other),
        suites: [{ ...suite, empty: !source.under(dir).some(suite.owns) }],
        checks: [{ name: "vet", command: "go vet ./...", dir }],
      },
    ],
    // The build cache goes by content, but the index of a folder by its files' times and sizes.
    activate: () => 'export GODEBUG=goindex=0; test -n "$HTTPS_PROXY" || export GOPROXY=off',
    async install({ job, base, must, attempt }) {
      const key = `go-${digest([stampOf(base, [manifest, sums, "go.work"]), toolStamp(["go"])])}`;
      const layer = await job.layer(key, { tree: base.tree }, async (workspace) => {
        if (!vendored) await must(workspace, inRoot("go mod download"), { network: true });
        await attempt(workspace, inRoot("export GOPROXY=off; go test -exec=true ./...; go vet ./..."));
      });
      return { layers: [layer] };
    },
    async update(site, installed, patched) {
      if (vendored || patched.blob(manifest) === site.base.blob(manifest)) return installed;
      const tree = await withBaseLockfiles(site, patched.tree, [sums]);
      // Unlike `go mod tidy`, this adds what the imports need and leaves the rest alone. No code of the module runs.
      const list = "GOWORK=off go list -mod=mod -e -deps -test ./... >/dev/null";
      // `-e` hides a download that failed, which would leave go.sum short. Naming the modules does not.
      const direct =
        "$(GOWORK=off go list -mod=mod -m -f '{{if not (or .Main .Indirect .Replace)}}{{.Path}}{{end}}' all)";
      const resolve = inRoot(`${list} && GOWORK=off go mod download ${direct} && go mod download`);
      return updateLayer(site, {
        key: tree,
        tree,
        below: installed.layers,
        tracked: [manifest, sums],
        build: (workspace) => site.must(workspace, resolve, { network: true }),
      });
    },
  };
}

export const go: Ecosystem = {
  async detect(source) {
    const paths = source.named("go.mod").filter((path) => !isAside(path) && !/(^|\/)[_.]/.test(path));
    const texts = await source.texts(paths);
    const modules = new Map(paths.map((path, index) => [posix.dirname(path), String(texts[index])]));
    return [...modules.keys()].map((dir) => describeRoot(source, dir, modules));
  },
  settings: [
    lockfileRule(["go.sum"], ["go.mod"]),
    {
      files: ["**/go.{mod,work}"],
      parts: (text) =>
        Object.fromEntries(
          ["replace", "use", "godebug", "ignore"].map((name) => [`its ${name} directives`, directives(text, name)]),
        ),
    },
    { files: ["**/.golangci.*"] },
    {
      files: ["**/go.mod"],
      judge: ({ path, base }) =>
        !base.has(path) && base.paths.some((old) => old.endsWith(".go") && isInside(posix.dirname(path), old))
          ? ["takes a folder out of its module"]
          : [],
    },
    {
      files: ["**/*_test.go"],
      parts: (text) => ({
        "TestMain, which decides whether tests run": /^func TestMain\(.*?^\}/ms.exec(text.replaceAll("\r", ""))?.[0],
      }),
    },
    { files: ["**/vendor/**/*.go"] },
  ],
  dependencies: { files: ["**/go.mod"], of: required },
};
