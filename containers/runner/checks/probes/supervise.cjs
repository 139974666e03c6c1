// Runs test processes side by side, and ends each one that stops making progress, so that it cannot hide the others.
const { spawn } = require("node:child_process");
const fs = require("node:fs");

const OUTPUT_CHARS = 32_000;
const NOISE_CHARS = 4_000_000;
const START_MS = 30_000;
const WATCH_MS = 200;
/** A client that keeps being refused is waiting for a service that will not come. */
const REFUSALS = 3;
const REFUSED_MS = 3000;

const planFile = String(process.argv[2]);
const plan = JSON.parse(fs.readFileSync(planFile, "utf8"));
const endsAt = Date.now() + plan.deadlineMs;

/**
 * @param {import("../session.ts").Process} job
 * @param {string} reportFile
 * @returns {Promise<import("../session.ts").Outcome>}
 */
function supervise(job, reportFile) {
  fs.writeFileSync(reportFile, "");
  const env = { ...process.env, ...job.env, AGENTIKAS_REPORT: reportFile };
  // `timeout 0` makes a process group. `detached` would make a session too, with its own share of the processors.
  const child = spawn("timeout", ["0", "sh", "-c", job.script], { env, stdio: ["ignore", "pipe", "pipe"] });
  const progress = job.progress ? new RegExp(job.progress) : undefined;
  let [head, tail, lines, partial] = ["", "", "", ""];
  let [refusals, reportBytes, movedAt] = [0, 0, Date.now()];
  let patienceMs = Math.max(START_MS, plan.hangMs * (job.slowStart ? 10 : 1));
  /** @type {import("../session.ts").Outcome["stopped"]} */
  let stopped;

  function moved() {
    [refusals, movedAt, patienceMs] = [0, Date.now(), plan.hangMs];
  }
  /** @param {string} text */
  function log(text) {
    refusals += text.match(/ECONNREFUSED|Connection refused/gi)?.length ?? 0;
    if (head.length < OUTPUT_CHARS) head += text;
    else tail = (tail + text).slice(-OUTPUT_CHARS);
  }
  /** @param {string} text */
  function report(text) {
    const complete = (partial + text).split("\n");
    partial = String(complete.pop()).slice(-OUTPUT_CHARS);
    for (const line of complete) {
      const counts = progress?.test(line);
      if (counts) moved();
      if (counts || lines.length < NOISE_CHARS) lines += `${line}\n`;
    }
  }
  function kill() {
    try {
      process.kill(-Number(child.pid), "SIGKILL");
    } catch {
      // The whole group has ended already.
    }
  }
  function reasonToStop() {
    const { size } = fs.statSync(reportFile);
    if (size > reportBytes) moved();
    reportBytes = size;
    const finished = () => fs.readFileSync(reportFile, "utf8").split('"event":"result"').length - 1;
    if (job.enough && finished() >= job.enough) return "enough";
    const idleMs = Date.now() - movedAt;
    if (refusals >= REFUSALS && idleMs > REFUSED_MS) return "service";
    if (idleMs > patienceMs) return "hang";
    return Date.now() > endsAt ? "deadline" : undefined;
  }

  child.stdout.setEncoding("utf8").on("data", progress ? report : log);
  child.stderr.setEncoding("utf8").on("data", log);
  const watch = setInterval(() => {
    stopped ??= reasonToStop();
    if (stopped) kill();
  }, WATCH_MS);

  return new Promise((resolve) => {
    const finish = () =>
      resolve({
        exitCode: child.exitCode,
        stopped,
        report: progress ? lines + partial : fs.readFileSync(reportFile, "utf8"),
        output: head + tail,
      });
    child.on("close", finish).on("exit", () => {
      clearInterval(watch);
      kill();
      // A daemon that left the group would hold the pipes open for ever.
      setTimeout(finish, 1000);
    });
  });
}

const waiting = plan.processes.entries();
async function work() {
  for (const [index, job] of waiting) {
    const late = { exitCode: null, stopped: "deadline", report: "", output: "" };
    const outcome = Date.now() > endsAt ? late : await supervise(job, `${planFile}.${index}.report`);
    fs.writeFileSync(`${planFile}.${index}.outcome`, JSON.stringify(outcome));
  }
}
Promise.all(Array.from({ length: plan.width }, work)).then(() => process.exit(0));
