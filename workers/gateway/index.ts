import { app } from "./app.ts";
import type { Env } from "./env.ts";
import { runScheduled } from "./scheduled.ts";

export { TaskObject } from "../../durable-objects/task/task-object.ts";
export { TenantObject } from "../../durable-objects/tenant/tenant-object.ts";

export default { fetch: app.fetch, scheduled: (_controller, env) => runScheduled(env) } satisfies ExportedHandler<Env>;
