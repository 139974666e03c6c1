import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Command, type CommandResult, HOME_DIR } from "../context.ts";
import { bubblewrapCommand, INNER_ID, type Mount } from "./bubblewrap.ts";
import { supervise } from "./supervise.ts";

const ENVIRONMENT = { HOME: HOME_DIR, USER: "agent", LOGNAME: "agent", LANG: "C.UTF-8", TMPDIR: "/tmp", CI: "true" };

const IDENTITY = {
  passwd: `root:x:0:0::/root:/bin/sh\nagent:x:${INNER_ID}:${INNER_ID}::${HOME_DIR}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
  group: `root:x:0:\nagent:x:${INNER_ID}:\nnogroup:x:65534:\n`,
  hosts: "127.0.0.1 localhost sandbox\n::1 localhost\n",
  "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
};

/** Its `cwd` is absolute. */
export type ConfinedCommand = Command & { cwd: string };

export interface Place {
  mounts: Mount[];
  /** The runner's home, and a folder in it that lasts as long as the command. */
  home: string;
  scratch: string;
  /** A program inside that starts the command. */
  wrapper?: string[];
}

/** Runs a command that sees `mounts`, the toolchains and nothing else. */
export function confine(command: ConfinedCommand, { mounts, scratch, wrapper = [] }: Place): Promise<CommandResult> {
  const etc = join(scratch, "etc");
  if (!existsSync(etc)) {
    mkdirSync(etc);
    for (const [name, content] of Object.entries(IDENTITY)) writeFileSync(join(etc, name), content);
  }
  const identity = Object.keys(IDENTITY).map((name) => ({ at: `/etc/${name}`, source: join(etc, name) }));
  const script = 'cd "$1" && exec sh -c "$2"';
  const argv = [...wrapper, "sh", "-c", script, "sh", command.cwd, command.script];
  const env = { ...ENVIRONMENT, ...command.env };
  return supervise(bubblewrapCommand({ mounts: [...mounts, ...identity], cwd: "/", env, argv }), command);
}
