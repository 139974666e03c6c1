import type { CodeStep } from "#core/agent/define-agent.ts";
import { combined, savePatch } from "#core/agent/patches.ts";
import { shortHash } from "#core/hash.ts";
import { checkPatch } from "#core/policy/patch.ts";
import { pollJob } from "#core/runner/client.ts";
import type { Env } from "./env.ts";

export const baseline: CodeStep<"baseline", Env> = (input, { env, scope, step }) =>
  pollJob(env.RUNNER, scope, "baseline", input, shortHash([scope, step, input]));

export const verify: CodeStep<"verify", Env> = async (input, context) => {
  const { commit, flow, brief, round } = input;
  const { ref: submitted, patch } = await combined(context, commit, input.patches);
  const findings = checkPatch(patch, brief, input.forbidden_patterns);
  if (findings.length) {
    await context.save("failures", { patch: submitted.key, findings });
    return { findings, needs_leave: [], submitted, tested: submitted };
  }
  const job = { commit, flow, brief, patch, tests: submitted.tests };
  const result = await pollJob(context.env.RUNNER, context.scope, "prove", job, shortHash([context.scope, round, job]));
  if (!result) return undefined;
  const [tested] = await Promise.all([
    result.patch.tree === patch.tree ? submitted : savePatch(context, "patch", result.patch, submitted),
    context.save("proof", result.proof),
    result.log && context.save("log", result.log),
    result.findings.length && context.save("failures", { patch: submitted.key, findings: result.findings }),
  ]);
  return { proof: result.proof, findings: result.findings, needs_leave: result.needs_leave, submitted, tested };
};
