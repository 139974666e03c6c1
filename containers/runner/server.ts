import { type Context, Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { HTTPException } from "hono/http-exception";
import pLimit from "p-limit";
import * as z from "zod";
import { AgentikasError, failureOf } from "#core/errors.ts";
import { Job } from "#core/runner/job.ts";
import { confinement } from "./confinement/canary.ts";
import { IMAGE } from "./container/image.ts";
import { originRoutes, originsFolder } from "./container/origins.ts";
import { Jobs } from "./jobs/jobs.ts";
import { Repositories } from "./jobs/repositories.ts";
import { discard, type SweepReport, sweep } from "./jobs/sweep.ts";

export interface Runner {
  app: Hono;
  home: string;
  sweep(): Promise<SweepReport>;
  stop(): Promise<void>;
}

async function bodyOf<Schema extends z.ZodType>(c: Context, schema: Schema): Promise<z.output<Schema>> {
  const parsed = schema.safeParse(await c.req.json().catch(() => undefined));
  if (parsed.success) return parsed.data;
  const error = { code: "bad-request", message: z.prettifyError(parsed.error) };
  throw new HTTPException(400, { res: Response.json({ error }) });
}

export function createRunner(options: { home: string; token: string }): Runner {
  const repositories = new Repositories(options.home);
  const { home } = repositories;
  const jobs = new Jobs(repositories);
  const oneAtATime = pLimit(1);
  const sweepNow = (): Promise<SweepReport> => oneAtATime(sweep, repositories, jobs);

  const app = new Hono()
    .use(bearerAuth({ token: options.token }))
    .get("/health", async (c) => {
      const state = await confinement(home).then(
        (engine) => ({ confined: true, engine }),
        (error) => ({ confined: false, problem: failureOf(error).message }),
      );
      return c.json({ ...state, running: jobs.running.length, package_hosts: IMAGE?.package_hosts });
    })
    .post("/jobs", async (c) => c.json(await jobs.submit(await bodyOf(c, Job), c.req.raw.signal)))
    .post("/cancel", async (c) => {
      const scope = await bodyOf(c, z.object({ tenant: z.string(), task: z.string() }));
      return c.json({ canceled: await jobs.cancel(scope) });
    })
    .post("/forget", async (c) => {
      const scope = await bodyOf(c, z.object({ tenant: z.string(), repo: z.string().optional() }));
      const canceled = await jobs.cancel(scope);
      repositories.close(repositories.folderOf(scope));
      for (const folder of [repositories.folderOf(scope), originsFolder(home, scope)]) await discard(home, folder);
      return c.json({ canceled });
    })
    .route("/origins", originRoutes(home))
    .post("/sweep", async (c) => c.json(await sweepNow()));

  const stop = async (): Promise<void> => {
    await jobs.cancel({}, new AgentikasError("runner-unavailable", "The runner is stopping.", { retry: true }));
    repositories.close("");
  };
  return { app, home, sweep: sweepNow, stop };
}
