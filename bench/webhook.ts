// A label on an issue, against the loopback stand-in for GitHub, with a model that answers at once.
import type { TaskSummary } from "#core/schemas/task.ts";
import { type Figure, percentile, timed } from "./figure.ts";
import { support } from "./support.ts";

const RUNS = 7;

export default async function measure(): Promise<Figure[]> {
  const [{ startGitHub, sendWebhook, examplePayload, SECRET }, { until }] = await Promise.all(
    ["forge/github", "tenant"].map((name) => import(`../tests/support/${name}.ts`)),
  );
  const instance = await support.startInstance();
  try {
    const [tenant, hub] = await Promise.all([
      support.tenantAt(instance.url, support.SCRIPT),
      startGitHub(support.FILES),
    ]);
    await tenant.asAdmin("PUT", "/repos/shop", {
      url: `${hub.url}/acme/shop.git`,
      forge: { kind: "github", api_url: `${hub.url}/api/v3/`, repository: "acme/shop", token: "ghp_valid" },
      webhook_secret: SECRET,
    });
    await tenant.run(support.REQUEST);
    const samples: Record<"answer" | "webhook" | "chat", number[]> = { answer: [], webhook: [], chat: [] };
    for (let run = 1; run <= RUNS; run++) {
      samples.chat.push(await timed(() => tenant.run(support.REQUEST)));
      const issue = { number: 1000 + run, title: "Tax", body: support.REQUEST, pull_request: undefined };
      const payload = examplePayload("issues", { action: "labeled", label: { name: "agentikas" }, issue });
      const start = performance.now();
      samples.answer.push(await timed(() => sendWebhook(tenant, "issues", payload)));
      const started: TaskSummary = await until(
        async () => (await tenant.must<{ tasks: TaskSummary[] }>("GET", "/tasks")).tasks.reverse()[2 * run],
      );
      if (!(await tenant.settle(started.id)).pull_request_url) throw new Error("No pull request was opened.");
      samples.webhook.push(performance.now() - start);
    }
    const baseline = { name: "from chat", value: percentile(samples.chat, 0.5) };
    return [
      {
        name: "the answer to a delivery, slowest",
        value: Math.max(...samples.answer),
        unit: "ms",
        target: "under 1,000 ms",
      },
      { name: "from the label to the pull request", value: percentile(samples.webhook, 0.5), unit: "ms", baseline },
    ];
  } finally {
    await instance.stop();
  }
}
