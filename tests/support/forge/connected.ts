import { git } from "../git.ts";
import { BRIEF, FILES, REQUEST, SCRIPT, testFile } from "../shop.ts";
import { newTenant } from "../system.ts";
import { until } from "../tenant.ts";
import { APP_KEY, examplePayload, SECRET, sendWebhook, startGitHub } from "./github.ts";

/** Model-written answers for a follow-up that rounds the price. */
export const ROUNDING = {
  brief: {
    ...BRIEF,
    feature_summary: "Round a taxed price",
    files_to_create: [{ path: "test/round.test.js", purpose: "tests" }],
    test_scenarios: [{ id: "r1", name: "rounds" }],
  },
  patch: {
    summary: "Round to whole cents.",
    edits: [
      { path: "test/round.test.js", content: testFile("rounds", "assert.equal(cart.withTax(101, 10), 111);") },
      {
        path: "src/cart.js",
        old_text: "cents + (cents * percent) / 100",
        new_text: "Math.round(cents + (cents * percent) / 100)",
      },
    ],
    tests: [{ scenario: "r1", file: "test/round.test.js", name: "rounds" }],
  },
};

/** For a follow-up that changes no behaviour, and so has no test. */
export const TIDYING = {
  triage: { flow: "refactor", size: "small" },
  brief: { ...BRIEF, feature_summary: "Name the sum", files_to_create: [], test_scenarios: [] },
  patch: {
    summary: "Rename a parameter, as the linter wants.",
    edits: [{ path: "src/cart.js", old_text: "(count, line) => count +", new_text: "(sum, line) => sum +" }],
    tests: [],
  },
};

/** Ways to follow the tasks that a forge starts. */
export function watching(tenant) {
  const tasks = async () => (await tenant.must("GET", "/tasks")).tasks.reverse();
  const waiting = async () => (await tenant.must("GET", "/repos/shop/connection")).waiting;
  return Object.assign(tenant, {
    tasks,
    waiting,
    /** The nth task, once it exists and has come to rest. */
    nth: async (n) => tenant.settle((await until(async () => (await tasks())[n - 1])).id),
    /** Until every delivery so far has been acted on. */
    idle: () => until(async () => !(await waiting()).length),
    reaches: (id, test) => until(async () => [await tenant.settle(id)].find(test)),
  });
}

/** A tenant whose shop is on a stand-in for GitHub, and the things that people do there. */
export async function githubShop({ script = {}, files = {}, settings = {}, key } = {}) {
  const [tenant, hub] = await Promise.all([newTenant({ ...SCRIPT, ...script }), startGitHub({ ...FILES, ...files })]);
  const credential = key
    ? { app: { id: 42, private_key: APP_KEY.privateKey.export({ type: key, format: "pem" }) } }
    : { token: "ghp_valid" };
  const register = (forge = {}, more = {}) =>
    tenant.asAdmin("PUT", "/repos/shop", {
      url: `${hub.url}/acme/shop.git`,
      forge: { kind: "github", api_url: `${hub.url}/api/v3/`, repository: "acme/shop", ...credential, ...forge },
      ...{ webhook_secret: SECRET, ...settings, ...more },
    });
  await register();
  const send = (event, changes, options) => sendWebhook(tenant, event, examplePayload(event, changes), options);
  const threadOf = (number, more) => {
    const pull_request = hub.pulls.some((pull) => pull.number === number) ? { url: "" } : undefined;
    return { number, title: "Show prices with tax", body: REQUEST, pull_request, ...more };
  };
  const head = (pull) => git(hub.bare, "rev-parse", pull.head);

  const shop = Object.assign(watching(tenant), {
    ...{ hub, register, send, head },
    label: (number = 1, { issue, ...changes } = {}, options) =>
      send(
        "issues",
        { action: "labeled", label: { name: "Agentikas" }, issue: threadOf(number, issue), ...changes },
        options,
      ),
    comment: (number, body, changes) =>
      send("issue_comment", {
        action: "created",
        issue: threadOf(number),
        comment: { id: hub.nextId(), body },
        ...changes,
      }),
    /** Sends, all at once, the review's delivery and one for each of its comments. */
    review(pull, state, body, comments = [], login = "writer") {
      const id = hub.nextId();
      const lines = comments.map((text) => ({
        id: hub.nextId(),
        path: "src/cart.js",
        diff_hunk: "@@ -1 +1 @@\n+tax",
        body: text,
      }));
      hub.reviews.push({ pull: pull.number, lines, id, state, body, user: { login }, commit_id: head(pull) });
      const about = { pull_request: { number: pull.number }, sender: { login, type: "User" } };
      return Promise.all([
        send("pull_request_review", {
          action: "submitted",
          review: { id, state: state.toLowerCase(), body },
          ...about,
        }),
        ...lines.map((line) =>
          send("pull_request_review_comment", {
            action: "created",
            comment: { ...line, pull_request_review_id: id },
            ...about,
          }),
        ),
      ]);
    },
    /** Sets the commit's checks, as `{ name: conclusion }`, and reports that one has ended. */
    async checked(commit, conclusions, log = "") {
      hub.runs[commit] = Object.entries(conclusions).map(([name, conclusion]) => {
        const id = hub.nextId();
        hub.logs[id] = log;
        return { id, name, conclusion, output: { title: null }, app: { slug: "github-actions" } };
      });
      await send("check_run", { action: "completed", check_run: { head_sha: commit } });
      await shop.idle();
    },
    /** The text of a comment on the thread that matches, once there is one. */
    said: async (number, pattern) =>
      (await until(() => hub.commentsOn(number).find(({ body }) => pattern.test(body)))).body,
  });
  return shop;
}
