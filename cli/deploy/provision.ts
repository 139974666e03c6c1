import { AgentikasError } from "#core/errors.ts";
import { isPublicUrl } from "#core/tenants/addresses.ts";
import { docker } from "../docker-runner.ts";
import { listed, listWorkers, type Worker } from "../instance/build.ts";
import { holdsRecords } from "../instance/configs.ts";
import type { Settings } from "../settings.ts";
import { chooseAccount, ensureBucket, ensureDatabases, listDatabases, secretNames } from "./account.ts";
import { deployments, remember } from "./record.ts";
import { planSecrets } from "./secrets.ts";
import { type Build, calleesFirst, upload, writeConfig } from "./workers.ts";
import { wranglerIn } from "./wrangler.ts";

export const WITHOUT_IMAGE = "--containers-rollout=none";

async function requireDeployable({ models }: Settings, keepImage: boolean): Promise<void> {
  for (const name of ["ANTHROPIC_BASE_URL", "LOCAL_LLM_URL"]) {
    const url = models[name];
    if (url && !isPublicUrl(url))
      throw new AgentikasError(
        "bad-setting",
        `Cloudflare cannot reach ${name} (${url}). Give a public https:// address, or unset it.`,
      );
  }
  if (keepImage) return;
  await docker("info").catch(() => {
    const remedy = "Start Docker, or give --keep-image to leave the deployed image as it is.";
    throw new AgentikasError("no-docker", `The runner's image is built with Docker, which is not answering. ${remedy}`);
  });
}

/** Brings the account to this version. Every step can be repeated, and all that can be refused is refused first. */
export async function provision(
  settings: Settings,
  { folder, build, keepImage = false }: { folder: string; build: Build; keepImage?: boolean },
): Promise<{ url: string; adminToken: string }> {
  await requireDeployable(settings, keepImage);
  const { home } = settings;
  const workers = listWorkers();
  const gateway = workers[0] as Worker;
  const account = await chooseAccount(wranglerIn(folder));
  const wrangler = wranglerIn(folder, { CLOUDFLARE_ACCOUNT_ID: account });
  const databases = listed(gateway, "d1_databases").map(({ database_name = "" }) => database_name);

  console.error(`Looking at the account ${account}...`);
  const existing = await listDatabases(wrangler);
  const namesOf = async ({ name, config }: Worker): Promise<[string, string[]]> => [
    name,
    await secretNames(wrangler, String(config.name)),
  ];
  const secrets = Object.fromEntries(await Promise.all(workers.filter(holdsRecords).map(namesOf)));
  const remembered = deployments(home)[account] ?? {};
  const hasRecords = existing.has("agentikas-records");
  const { uploads, keep } = planSecrets({ secrets, hasRecords, remembered, given: settings.given });
  remember(home, account, keep);

  console.error("Preparing the bucket and the databases...");
  const [ids] = await Promise.all([
    ensureDatabases(wrangler, databases, existing),
    ...listed(gateway, "r2_buckets").map(({ bucket_name = "" }) => ensureBucket(wrangler, bucket_name)),
  ]);
  const configOf = (worker: Worker): string => writeConfig(folder, worker, build, ids);
  // Migrations only add, so the running version works on the new tables, and the new one never meets the old.
  const config = configOf(gateway);
  await Promise.all(
    databases.map((name) => wrangler(["d1", "migrations", "apply", name, "--remote", "--config", config])),
  );

  let url = settings.publicUrl ?? remembered.url;
  const flags = keepImage ? [WITHOUT_IMAGE] : [];
  for (const group of calleesFirst(workers.slice(1))) {
    console.error(`Deploying ${group.map(({ name }) => name).join(", ")}...`);
    await Promise.all(group.map((worker) => upload(wrangler, configOf(worker), uploads[worker.name] ?? {}, flags)));
  }
  console.error("Deploying gateway...");
  const own = { ...settings.models, ...uploads.gateway, AGENTIKAS_PUBLIC_URL: settings.publicUrl };
  const given = await upload(wrangler, config, own, flags);
  // The first deployment learns its address only by being made.
  if (!settings.publicUrl && !secrets.gateway?.includes("AGENTIKAS_PUBLIC_URL"))
    await upload(wrangler, config, { AGENTIKAS_PUBLIC_URL: given }, flags);
  if (keepImage && !secrets.sandbox?.length)
    console.error("There is no runner's image yet, so no task can run until you deploy without --keep-image.");
  url ??= given;
  if (!url)
    throw new AgentikasError("deploy-failed", "The gateway has no address. Set AGENTIKAS_PUBLIC_URL to its domain.");
  url = new URL(url).origin;
  remember(home, account, { url });
  return { url, adminToken: keep.admin_token };
}
