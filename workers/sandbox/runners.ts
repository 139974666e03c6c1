import { AgentikasError } from "#core/errors.ts";
import { gitAuthorization } from "#core/forge/git-authorization.ts";
import { callRunner, type RunnerAddress } from "#core/runner/call-runner.ts";
import type { JobRequest, RunnerControl } from "#core/runner/client.ts";
import { JobStatus, type Role } from "#core/runner/job.ts";
import type { Repo } from "#core/tenants/repos.ts";
import type { SandboxEnv } from "../../durable-objects/sandbox/env.ts";
import { type Instance, instanceFor } from "../../durable-objects/sandbox/instances.ts";
import { GIT_URL } from "../../durable-objects/sandbox/sandbox.ts";
import { deleteCaches, expireCaches } from "./caches.ts";
import { withoutLogin } from "./outbound.ts";

export interface Runners extends RunnerControl {
  submit(job: JobRequest, repo: Repo, role: Role): Promise<JobStatus>;
}

export function runnersOf(env: SandboxEnv): Runners {
  return env.RUNNER_URL ? oneProcess({ url: env.RUNNER_URL, token: env.RUNNER_TOKEN ?? "" }) : containers(env);
}

function oneProcess(runner: RunnerAddress): Runners {
  return {
    async submit(job, repo, role) {
      const { url, trusted, allowed_hosts, registries } = repo;
      const access = { url, trusted, allowed_hosts, registries, authorization: await gitAuthorization(repo, role) };
      return JobStatus.parse(await callRunner(runner, "/jobs", { ...job, access }));
    },
    healthy: () => callRunner(runner, "/health").then(Boolean, () => false),
    cancel: async (scope) => void (await callRunner(runner, "/cancel", scope)),
    forget: async (scope) => void (await callRunner(runner, "/forget", scope)),
    sweep: () => callRunner(runner, "/sweep", {}),
  };
}

function containers(env: SandboxEnv): Runners {
  async function stop(tenant: string, matches: (instance: Instance) => boolean): Promise<void> {
    const instances = (await env.ROSTERS.getByName(tenant).list()).filter(matches);
    await Promise.all(instances.map(({ name }) => env.SANDBOXES.getByName(name).stop()));
  }
  return {
    async submit(job, repo) {
      if (!/^https?:\/\//i.test(repo.url)) {
        throw new AgentikasError(
          "repo-unreachable",
          "A deployed Agentikas reaches git only over HTTP. Use an https URL.",
        );
      }
      const sandbox = env.SANDBOXES.getByName(instanceFor(job).name);
      const status = JobStatus.parse(JSON.parse(await sandbox.submit(job)));
      if (status.status === "failed") {
        status.failure.message = status.failure.message.replaceAll(GIT_URL, withoutLogin(repo.url).href);
      }
      return status;
    },
    // Containers start on demand.
    healthy: async () => true,
    cancel: ({ tenant, task }) => stop(tenant, (instance) => instance.task === task),
    async forget({ tenant, repo }) {
      await stop(tenant, (instance) => repo === undefined || instance.repo === repo);
      await deleteCaches(env.ARTIFACTS, tenant, repo);
    },
    sweep: async () => ({ evicted: await expireCaches(env) }),
  };
}
