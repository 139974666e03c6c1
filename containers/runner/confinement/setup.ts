import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AgentikasError, failureOf } from "#core/errors.ts";
import { removeAll } from "../workspace/files.ts";
import { confinement } from "./canary.ts";
import { findProgram } from "./toolchains.ts";

export interface ConfinementReport {
  ok: boolean;
  /** One line: what holds, or what is wrong and the remedy. */
  detail: string;
}

const NEEDED = ["bwrap", "setpriv", "prlimit", "bash", "timeout"];

const INSTALLERS = {
  "apt-get": "apt-get update -qq && apt-get install -y bubblewrap util-linux",
  dnf: "dnf install -y bubblewrap util-linux",
  pacman: "pacman -S --needed --noconfirm bubblewrap util-linux",
  zypper: "zypper --non-interactive install bubblewrap util-linux",
  apk: "apk add bubblewrap util-linux bash coreutils",
};

const isInstalled = (): boolean => NEEDED.every((name) => findProgram(name));
const installer = (): string | undefined => Object.entries(INSTALLERS).find(([name]) => findProgram(name))?.[1];

function missing(): AgentikasError {
  const line = installer();
  const remedy = line ? `Run: sudo sh -c '${line}'` : "Install bubblewrap and util-linux.";
  const message =
    process.platform === "linux"
      ? `Repository code runs only under bubblewrap, which is not installed. ${remedy}`
      : "Repository code runs only confined, which on this system needs Docker. Install and start it.";
  return new AgentikasError("no-confinement", message);
}

/** Installs bubblewrap if it is missing: as root without asking, else by sudo once `ask` has said yes. */
export async function ensureConfinement({ ask }: { ask: (question: string) => Promise<boolean> }): Promise<void> {
  if (isInstalled()) return;
  const line = process.platform === "linux" ? installer() : undefined;
  const isRoot = process.getuid?.() === 0;
  const question = `Repository code runs under bubblewrap, which is missing. Run "sudo sh -c '${line}'"?`;
  if (line && (isRoot || (findProgram("sudo") && (await ask(question))))) {
    // Standard output may be carrying JSON.
    spawnSync(isRoot ? "sh" : "sudo", [...(isRoot ? [] : ["sh"]), "-c", line], { stdio: ["inherit", 2, 2] });
  }
  if (!isInstalled()) throw missing();
}

/** Runs the canary. */
export async function confinementReport(): Promise<ConfinementReport> {
  if (process.platform !== "linux" || !isInstalled()) return { ok: false, detail: missing().message };
  const home = mkdtempSync(join(tmpdir(), "agentikas-canary-"));
  try {
    const overlays = (await confinement(home)) === "overlays";
    const workspaces = overlays ? "overlays" : "copies, which is slower; bubblewrap 0.11 or later has overlays";
    return { ok: true, detail: `bubblewrap passed the canary, and workspaces are ${workspaces}` };
  } catch (error) {
    return { ok: false, detail: failureOf(error).message.replace(/Run `agentikas doctor`\.$/, namespaceRemedy()) };
  } finally {
    await removeAll(home);
  }
}

function namespaceRemedy(): string {
  try {
    if (readFileSync("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "utf8").trim() === "1") {
      return "AppArmor restricts user namespaces. Run: sudo apt-get install apparmor-profiles && sudo apparmor_parser -r /usr/share/apparmor/extra-profiles/bwrap-userns-restrict";
    }
  } catch {
    // Only Ubuntu has this setting.
  }
  return "Bubblewrap needs user namespaces: allow them on this machine, or start Docker.";
}
