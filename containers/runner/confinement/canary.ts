import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { AgentikasError } from "#core/errors.ts";
import { IS_OWN_INSTANCE } from "../container/image.ts";
import { makeScratch } from "../jobs/store.ts";
import { makeFolder } from "../workspace/files.ts";
import type { Mount } from "./bubblewrap.ts";
import { confine, type Engine } from "./confine.ts";

let verdict: Promise<Engine> | undefined;

/** Proves once that confinement holds on this machine, and gives the best engine for which it does. Throws `no-confinement` if it does not. */
export function confinement(home: string): Promise<Engine> {
  verdict ??= probe(home).catch((error: Error) => {
    verdict = undefined;
    throw new AgentikasError(
      "no-confinement",
      `Repository code cannot be confined here, so none is run: ${error.message.trim()}. Run \`agentikas doctor\`.`,
    );
  });
  return verdict;
}

async function probe(home: string): Promise<Engine> {
  // Bubblewrap before 0.11 has no overlays, and they cannot lie on every file system.
  const engines: Engine[] = process.env.RUNNER_OVERLAYS === "off" ? ["copies"] : ["overlays", "copies"];
  if (IS_OWN_INSTANCE) engines.push("instance");
  let problem: unknown;
  for (const engine of engines) {
    try {
      await canary(home, engine);
      return engine;
    } catch (error) {
      problem = error;
    }
  }
  throw problem;
}

/** Sets out a file and a loopback server, and has a confined command report on each. */
async function canary(home: string, engine: Engine): Promise<void> {
  await using scratch = makeScratch(home);
  const folder = (name: string): string => makeFolder(join(scratch.path, name));
  const [outside, shown] = [folder("outside"), folder("shown")];
  const place = folder("place");
  writeFileSync(join(outside, "canary"), "");
  await using server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const work: Mount = { at: "/work", source: folder("place/top"), writable: true };
  if (engine === "overlays") work.below = { folders: [shown], workDir: folder("place/overlay") };
  const namespaces = `
    touch /shown/canary 2>/dev/null && echo "it wrote to a read-only folder"
    bash -c ': </dev/tcp/127.0.0.1/$PORT' 2>&1 | grep -q refused || echo "it was not kept from a server on the host"
    test "$(cut -d ' ' -f 5 /proc/$$/stat)" != 0 || echo "its signals reach processes of the host"
    (: </dev/tty) 2>/dev/null && echo "it reached a terminal"
    test "$$" -lt 10 || echo "it shares the host's processes"`;
  const script = `${engine === "instance" ? "" : namespaces}
    test -e "$OUTSIDE/canary" && echo "it read a file of the host"
    test -z "$RUNNER_TOKEN" || echo "it read the runner's environment"
    test "$(id -u)" = 0 && echo "it ran as root"
    mkdir /work/folder && rmdir /work/folder && touch /work/ran`;
  const env = { OUTSIDE: outside, PORT: String((server.address() as AddressInfo).port) };
  const { exitCode, output } = await confine(
    { script, cwd: "/work", env, deadlineMs: 30_000 },
    { engine, mounts: [work, { at: "/shown", source: shown }], home, scratch: scratch.path },
  );
  if (exitCode !== 0 || output !== "" || !existsSync(join(place, "top/ran"))) {
    throw new Error(output || "the canary did not finish");
  }
}
