// The part of GitHub's REST API that Agentikas uses, over the state of one repository.
import { randomBytes } from "node:crypto";
import { git } from "../git.ts";

const REPO = "/repos/{owner}/{repo}";
const missing = [404, { message: "Not Found" }];
const invalid = (message) => [422, { message: "Validation Failed", errors: [{ code: "custom", message }] }];

export const covers = (granted, name, level) => granted[name] === "write" || granted[name] === level;

/** Each route is `[what it needs, handler]`. A handler gives `[status, body, headers]`. */
export function routesOf(hub) {
  // Like GitHub, it still knows the last commit of a branch that was deleted.
  function headOf(branch) {
    hub.heads ??= {};
    hub.heads[branch] =
      git(hub.bare, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`) || hub.heads[branch];
    return hub.heads[branch];
  }
  const side = (ref, id) => ({ ref, sha: headOf(ref), repo: { id } });
  const summary = ({ number, title, body, state, draft, head, base, fork, merged_at }) => ({
    ...{ number, title, body, state, draft, merged_at },
    html_url: `https://github.example/acme/shop/pull/${number}`,
    head: side(head, fork ? 2 : 1),
    base: side(base, 1),
  });
  const whole = (pull) => ({ ...summary(pull), mergeable: pull.mergeable ?? true });
  const pullOf = ({ pull_number }) => hub.pulls.find(({ number }) => number === Number(pull_number));
  const reviewsOf = (path) => hub.reviews.filter(({ pull }) => pull === Number(path.pull_number));
  const shown = ({ id, body }) => ({ id, body });

  return {
    [`GET ${REPO}/installation`]: ["app", () => [200, { id: 7, permissions: hub.granted }]],
    "POST /app/installations/{installation_id}/access_tokens": [
      "app",
      ({ body }) => {
        if (!Object.entries(body.permissions).every(([name, level]) => covers(hub.granted, name, level)))
          return invalid("The permissions requested are not granted to this installation.");
        const token = `ghs_${randomBytes(380).toString("base64url")}.x-y_z`;
        hub.tokens.set(token, body.permissions);
        hub.minted.push(body);
        return [201, { token }];
      },
    ],
    "GET /app/hook/deliveries": ["app", () => [200, hub.deliveries]],
    "POST /app/hook/deliveries/{delivery_id}/attempts": [
      "app",
      ({ path }) => {
        hub.redelivered.add(path.delivery_id);
        return [202, {}];
      },
    ],
    [`GET ${REPO}`]: ["metadata read", () => [200, { permissions: { admin: false, push: true, pull: true } }]],
    [`GET ${REPO}/collaborators/{username}/permission`]: [
      "metadata read",
      ({ path }) => (hub.people[path.username] ? [200, { permission: hub.people[path.username] }] : missing),
    ],
    [`GET ${REPO}/issues/{issue_number}/comments`]: [
      "issues read",
      ({ path }) => [200, hub.commentsOn(Number(path.issue_number)).map(shown)],
    ],
    [`POST ${REPO}/issues/{issue_number}/comments`]: [
      "issues write",
      ({ path, body }) => {
        const comment = { id: hub.nextId(), thread: Number(path.issue_number), ...body };
        if (hub.deleted.has(comment.thread)) return [410, { message: "This issue was deleted" }];
        hub.comments.push(comment);
        return [201, shown(comment)];
      },
    ],
    [`PATCH ${REPO}/issues/comments/{comment_id}`]: [
      "issues write",
      ({ path, body }) => {
        const comment = hub.comments.find(({ id }) => id === Number(path.comment_id));
        // The description leaves out the 404 that GitHub gives for a deleted comment.
        return comment ? [200, shown(Object.assign(comment, body))] : { undescribed: missing };
      },
    ],
    [`GET ${REPO}/pulls`]: [
      "pull_requests read",
      ({ query }) => [
        200,
        hub.pulls.filter(({ head, state }) => `acme:${head}` === query.get("head") && state === "open").map(summary),
      ],
    ],
    [`POST ${REPO}/pulls`]: [
      "pull_requests write",
      ({ body }) => {
        if (hub.pulls.some(({ head, state }) => head === body.head && state === "open"))
          return invalid(`A pull request already exists for acme:${body.head}.`);
        if (body.draft && hub.noDrafts) return invalid("Draft pull requests are not supported in this repository.");
        return [201, whole(hub.addPull(body))];
      },
    ],
    [`GET ${REPO}/pulls/{pull_number}`]: ["pull_requests read", ({ path }) => [200, whole(pullOf(path))]],
    [`PATCH ${REPO}/pulls/{pull_number}`]: [
      "pull_requests write",
      ({ path, body }) => [200, whole(Object.assign(pullOf(path), body))],
    ],
    [`PUT ${REPO}/pulls/{pull_number}/merge`]: [
      "contents write",
      ({ path, body }) => {
        const pull = pullOf(path);
        if (body.sha !== headOf(pull.head)) return [409, { message: "Head branch was modified." }];
        Object.assign(pull, { state: "closed", merged_at: new Date().toISOString() });
        return [200, { merged: true }];
      },
    ],
    [`GET ${REPO}/pulls/{pull_number}/reviews`]: [
      "pull_requests read",
      ({ path }) => [200, reviewsOf(path).map(({ pull: _pull, lines: _lines, ...review }) => review)],
    ],
    [`GET ${REPO}/pulls/{pull_number}/reviews/{review_id}/comments`]: [
      "pull_requests read",
      ({ path }) => [200, reviewsOf(path).find(({ id }) => id === Number(path.review_id)).lines],
    ],
    [`GET ${REPO}/branches/{branch}`]: ["contents read", ({ path }) => [200, { commit: { sha: headOf(path.branch) } }]],
    [`GET ${REPO}/commits/{ref}/status`]: [
      "statuses read",
      ({ path }) => [200, { statuses: hub.statuses[path.ref] ?? [] }],
    ],
    [`GET ${REPO}/commits/{ref}/check-runs`]: [
      "checks read",
      ({ path }) => [200, { check_runs: hub.runs[path.ref] ?? [] }],
    ],
    [`GET ${REPO}/actions/jobs/{job_id}/logs`]: [
      "actions read",
      ({ path }) => [302, undefined, { location: `${hub.url}/logs/${path.job_id}` }],
    ],
  };
}
