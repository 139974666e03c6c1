import { posix } from "node:path";
import { matcher } from "#core/policy/paths.ts";
import { HOME_DIR, type Workspace } from "../../../context.ts";
import type { Ecosystem, Root } from "../../ecosystem.ts";
import { lockfileRule, stampOf, updateLayer, withBaseLockfiles } from "../../lockfiles.ts";
import { PROBES_DIR } from "../../probes.ts";
import { digest, isAside, isInside, json, type Source, strings, type Table, table, toml } from "../../source.ts";
import { quote } from "../../text.ts";
import { toolStamp } from "../../tools.ts";
import { cargoSuite } from "./suite.ts";

/** Debug information is most of a build's time and size, and no report needs it. */
const VARIABLES = `export CARGO_TARGET_DIR=${HOME_DIR}/.cargo-target CARGO_PROFILE_DEV_DEBUG=0 CARGO_PROFILE_TEST_DEBUG=0`;
const CHECK = "cargo check --all-targets";

function dependenciesOf(manifest: Table): [string, Table][] {
  const holders = [
    manifest,
    table(manifest.workspace),
    ...Object.values(table(manifest.target)).map((target) => table(target)),
  ];
  return holders
    .flatMap((holder) =>
      ["dependencies", "dev-dependencies", "build-dependencies"].flatMap((key) => Object.entries(table(holder[key]))),
    )
    .map(([name, spec]) => [name, typeof spec === "string" ? { version: spec } : table(spec)]);
}

function describeRoot(dir: string, crates: Map<string, Table>): Root {
  const lockfile = posix.join(dir, "Cargo.lock");
  const record = `${PROBES_DIR}/built-${digest(dir)}.json`;
  const inRoot = (script: string) => `${VARIABLES} && cd ${quote(dir)} && ${script}`;
  const stamp = (source: Source) => stampOf(source, source.named("Cargo.toml"));
  const dirOf = new Map([...crates].map(([folder, manifest]) => [table(manifest.package).name, folder]));

  /** Cargo goes by modification times, which say nothing here. Whatever differs from what was built is made newer. */
  async function enter(workspace: Workspace, source: Source) {
    const built = json(String(await workspace.read(record)));
    const changed = source.paths.filter((path) => built[path] !== source.blob(path));
    if (changed.length === 0) return;
    await workspace.write(`${record}.changed`, changed.join("\0"));
    const { exitCode, output } = await workspace.run({
      script: `xargs -0 touch -c -- < ${record}.changed`,
      deadlineMs: 120_000,
    });
    if (exitCode !== 0) throw new Error(`Changed files could not be marked for cargo: ${output}`);
  }

  return {
    dir,
    stack: ["Rust"],
    uses: [...crates.values()]
      .flatMap((manifest) => Object.keys(table(manifest.dependencies)))
      .filter((name) => !dirOf.has(name)),
    tools: ["cargo"],
    packages: [...crates].map(([folder, manifest]) => ({
      dir: folder,
      dependsOn: dependenciesOf(manifest).flatMap(([name, spec]) => {
        const [from, { path }] = spec.workspace
          ? [dir, table(crates.get(dir), "workspace", "dependencies", name)]
          : [folder, spec];
        return typeof path === "string" ? posix.join(from, path, ".") : (dirOf.get(spec.package ?? name) ?? []);
      }),
      suites: manifest.package ? [cargoSuite(folder, dir)] : [],
      checks: manifest.package
        ? [
            {
              name: "types",
              command: CHECK,
              script: `${CHECK} --keep-going --message-format=short`,
              dir: folder,
              pathsFromRoot: true,
            },
          ]
        : [],
    })),
    activate: () => `${VARIABLES}; test -n "$HTTPS_PROXY" || export CARGO_NET_OFFLINE=true`,
    async install({ job, base, must, attempt }) {
      const key = `rust-${digest([dir, stamp(base), base.blob(lockfile), toolStamp(["cargo", "rustc"])])}`;
      const layer = await job.layer(key, { tree: base.tree }, async (workspace) => {
        await must(workspace, inRoot("cargo fetch"), { network: true });
        for (const folder of dirOf.values()) {
          await attempt(
            workspace,
            `${VARIABLES} CARGO_NET_OFFLINE=true; cd ${quote(folder)} && { cargo test --no-run; ${CHECK}; }`,
          );
        }
        await workspace.write(
          record,
          JSON.stringify(Object.fromEntries(base.paths.map((path) => [path, base.blob(path)]))),
        );
      });
      return { layers: [layer], enter };
    },
    async update(site, installed, patched) {
      if (stamp(patched) === stamp(site.base)) return installed;
      const updated = await updateLayer(site, {
        key: stamp(patched),
        tree: await withBaseLockfiles(site, patched.tree, [lockfile]),
        below: installed.layers,
        tracked: site.base.has(lockfile) ? [lockfile] : [],
        build: (workspace) => site.must(workspace, inRoot("cargo fetch"), { network: true }),
      });
      return { ...updated, enter };
    },
  };
}

function manifestParts(text: string): Record<string, unknown> {
  const manifest = toml(text);
  const pick = (from: Table, keys: RegExp) => Object.entries(from).filter(([key]) => keys.test(key));
  const switches = /^(test|doctest|harness|required-features)$/;
  const targets = ["lib", "bin", "test", "bench", "example"].flatMap((kind) =>
    [manifest[kind] ?? []].flat().map((target) => ({ kind, target: table(target) })),
  );
  return {
    "which tests are built": [
      pick(table(manifest.package), /^(auto\w+|build)$/),
      targets.filter(({ kind, target }) => kind === "test" || pick(target, switches).length > 0),
      table(manifest.workspace).exclude,
    ],
    "[profile]": table(manifest.profile),
    "[lints]": [manifest.lints, table(manifest.workspace).lints],
    "where a dependency comes from": [
      manifest.patch,
      manifest.replace,
      dependenciesOf(manifest).flatMap(([, spec]) => pick(spec, /^(git|registry)$/)),
    ],
  };
}

export const rust: Ecosystem = {
  async detect(source) {
    const paths = source.named("Cargo.toml");
    const texts = await source.texts(paths);
    const left = new Map(paths.map((path, index) => [posix.dirname(path), toml(String(texts[index]))]));
    const roots: Root[] = [];
    for (const [dir, manifest] of left) {
      if (isAside(dir)) continue;
      const { members, exclude } = table(manifest.workspace);
      const local = manifest.workspace ? dependenciesOf(manifest).map(([, spec]) => spec.path) : [];
      const among = (globs: unknown) =>
        matcher(
          strings(globs)
            .map((glob) => posix.join(dir, glob))
            .filter((glob) => glob !== dir),
        );
      const [isMember, isExcluded] = [among([...strings(members), ...local]), among(exclude)];
      const belongs = (other: string, { workspace }: Table) =>
        isInside(dir, other) && isMember(other) && !isMember(posix.dirname(other)) && !isExcluded(other) && !workspace;
      const crates = new Map([...left].filter(([other, inner]) => other === dir || belongs(other, inner)));
      for (const other of crates.keys()) left.delete(other);
      roots.push(describeRoot(dir, crates));
    }
    return roots;
  },
  settings: [
    lockfileRule(["Cargo.lock"], ["Cargo.toml"]),
    { files: ["**/Cargo.toml"], parts: manifestParts },
    { files: ["**/.cargo/config{,.toml}", "**/rust-toolchain{,.toml}", "**/{,.}clippy.toml"] },
    {
      files: ["**/build.rs"],
      judge: ({ path, base }) =>
        !base.has(path) && base.has(posix.join(posix.dirname(path), "Cargo.toml"))
          ? ["adds a build script, which can rewrite tests before they are compiled"]
          : [],
    },
  ],
  dependencies: {
    files: ["**/Cargo.toml"],
    of: (text) =>
      Object.fromEntries(
        dependenciesOf(toml(text)).map(([name, spec]) => [name, String(spec.version ?? spec.path ?? "*")]),
      ),
  },
};
