// Made-up past tasks, the same on every run.
import { createPatch } from "diff";

const NOUNS =
  "cart invoice coupon refund shipment address ledger payout review wishlist session token report export locale search".split(
    " ",
  );
const VERBS = "validate round cache merge archive paginate encrypt notify retry sort import audit".split(" ");

export const metaOf = (tenant, { task, kind, name = "1", repo = "shop" }) => ({
  ...{ tenant, repo, kind, task_id: task, key: `tasks/${task}/${kind}/${name}.json` },
  ...{ step: kind, model: null, skills: { "development.md": "v1" } },
});

export const summary = (fields) => ({
  ...{ seq: 1, state: "completed", waiting_for: null, request: "A request", plan: "", decisions: [], files: [] },
  ...{ branch: null, pull_request_url: null, proof: null, corrections: [], brief_refusals: [], briefs_sent_back: 0 },
  ...{ attempts: 1, passed_first: true, usd: 0.1, skills: { "development.md": "v1" }, ...fields },
});

/** Every task has a brief, a patch and a summary. One in four also failed once, and one in ten has a review finding. */
export function artifactsOf(number) {
  const [noun, verb, other] = [NOUNS[number % 16], VERBS[(number >> 4) % 12], NOUNS[(number * 7 + (number >> 8)) % 16]];
  const file = `src/${noun}/${verb}${number % 50}.js`;
  const plan = `${verb} the ${noun} when its ${other} changes, for customers of plan ${number}`;
  const decisions = number % 5 ? [] : [`${verb} each ${noun} in the ${other} service`];
  const failed = number % 4 === 0;
  const diff = createPatch(
    `b/${file}`,
    "",
    `export const ${verb} = (${noun}) => ${noun}.${other}.toFixed(2);\n`.repeat(30),
  );
  const bodies = {
    brief: {
      ...{ feature_summary: plan, decisions, files_to_modify: [{ path: file, change: `${verb} it` }] },
      follow_pattern: { reference_file: file, why: "alike" },
      test_scenarios: [{ id: "t1", name: `can ${verb} an empty ${noun}` }],
      constraints: { max_files_changed: 2, max_lines_added: 80 },
      acceptance_criteria: [`The ${other} is unchanged for a ${noun} that was never saved`],
    },
    patch: { summary: plan, patch: { files: [{ path: file }], diff_base64: btoa(diff) } },
    failures: failed && {
      findings: [{ code: "regression", file, message: `"keeps the ${other}" now fails: cannot ${verb} ${number}` }],
    },
    reflection: failed && {
      about: plan,
      reflection: `Load the ${other} before you ${verb} the ${noun}.`,
      files: [file],
    },
    review: number % 10 === 0 && { findings: [{ file, message: `The ${other} is not checked before ${verb} runs` }] },
    summary: summary({
      request: plan,
      plan,
      decisions,
      files: [file],
      branch: `agentikas/${number}`,
      passed_first: !failed,
    }),
  };
  return Object.entries(bodies).flatMap(([kind, body]) => (body ? [{ task: String(number), kind, body }] : []));
}
