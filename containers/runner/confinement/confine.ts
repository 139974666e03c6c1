import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Command, type CommandResult, HOME_DIR } from "../context.ts";
import { bubblewrapCommand, INNER_ID, type Mount } from "./bubblewrap.ts";
import { runInInstance } from "./instance.ts";
import { supervise } from "./supervise.ts";

const ENVIRONMENT = { HOME: HOME_DIR, USER: "agent", LOGNAME: "agent", LANG: "C.UTF-8", TMPDIR: "/tmp", CI: "true" };

/** Just under what Linux allows one argument. */
const MAX_WORD_BYTES = 131_000;

// If the machine runs out of memory first, the kernel is to end the command and not the runner.
const ENTER = '{ echo 1000 > /proc/self/oom_score_adj; } 2>/dev/null; cd "$1" && exec sh -c "$2"';

const IDENTITY = {
  passwd: `root:x:0:0::/root:/bin/sh\nagent:x:${INNER_ID}:${INNER_ID}::${HOME_DIR}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
  group: `root:x:0:\nagent:x:${INNER_ID}:\nnogroup:x:65534:\n`,
  hosts: "127.0.0.1 localhost sandbox\n::1 localhost\n",
  "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
};

/** Its `cwd` is absolute. */
export type ConfinedCommand = Command & { cwd: string };

export interface Place {
  engine: Engine;
  mounts: Mount[];
  /** The runner's home, and a folder in it that lasts as long as the command. */
  home: string;
  scratch: string;
  /** A program inside that starts the command. */
  wrapper?: string[];
}

/** `instance` has no bubblewrap, and `copies` no overlays. */
export type Engine = "overlays" | "copies" | "instance";

/** Runs a command that sees `mounts`, the toolchains and nothing else. */
export async function confine(command: ConfinedCommand, place: Place): Promise<CommandResult> {
  const { engine, mounts, scratch, wrapper = [] } = place;
  const argv = [...wrapper, "sh", "-c", ENTER, "sh", command.cwd, command.script];
  const env = { ...ENVIRONMENT, ...command.env };
  if (
    [...argv, ...Object.values(env)].some((word) => word.includes("\0") || Buffer.byteLength(word) > MAX_WORD_BYTES)
  ) {
    const output = `Not run: a command can hold no NUL and at most ${MAX_WORD_BYTES} bytes. Put it in a file.`;
    return { exitCode: 126, timedOut: false, output, durationMs: 0 };
  }
  if (engine === "instance") return runInInstance({ mounts, env, argv }, command);
  return supervise(
    bubblewrapCommand({ mounts: [...mounts, ...identityIn(scratch)], env, argv }, engine === "overlays"),
    command,
  );
}

function identityIn(scratch: string): Mount[] {
  const etc = join(scratch, "etc");
  if (!existsSync(etc)) {
    mkdirSync(etc);
    for (const [name, content] of Object.entries(IDENTITY)) writeFileSync(join(etc, name), content);
  }
  return Object.keys(IDENTITY).map((name) => ({ at: `/etc/${name}`, source: join(etc, name) }));
}
