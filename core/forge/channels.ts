import * as z from "zod";
import type { RecordsEnv } from "../env.ts";
import { TaskState } from "../schemas/task.ts";
import { seal, unseal } from "../tenants/secrets.ts";

const Announced = TaskState.exclude(["submitted"]);
const events = z.array(Announced).min(1).default(["input-required", "completed", "failed"]);
const url = z.url({ protocol: /^https?$/ }).max(2000);

const SigningSecret = z
  .string()
  .trim()
  .regex(/^whsec_[A-Za-z0-9+/]{32,86}={0,2}$/, "Use whsec_ and 24 to 64 bytes in base64, or leave it out to get one.");

/** The body of `PUT /t/:tenant/channels/:name`. */
export const ChannelSettings = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("slack"), url, events }),
  z.strictObject({ kind: z.literal("webhook"), url, secret: SigningSecret.optional(), events }),
  z.strictObject({
    kind: z.literal("email"),
    to: z.array(z.email()).min(1).max(50),
    from: z.email().optional(),
    events,
  }),
]);
export type ChannelSettings = z.infer<typeof ChannelSettings>;

export type Channel = ChannelSettings & {
  name: string;
  /** Its endpoint answered 410. Saving the channel again turns it back on. */
  disabled: boolean;
};

export const ChannelView = z.object({
  name: z.string(),
  kind: z.enum(["slack", "webhook", "email"]),
  /** The recipients, or only the host of a URL, whose path is often the secret. */
  destination: z.string(),
  events: z.array(Announced),
  disabled: z.boolean(),
});

export function showChannel(channel: Channel): z.infer<typeof ChannelView> {
  const destination = channel.kind === "email" ? channel.to.join(", ") : new URL(channel.url).host;
  return ChannelView.parse({ ...channel, destination });
}

export async function listChannels(env: RecordsEnv, tenant: string): Promise<Channel[]> {
  const { results } = await env.RECORDS.prepare("SELECT * FROM channels WHERE tenant = ? ORDER BY name")
    .bind(tenant)
    .all<{ name: string; secrets: string; disabled: number }>();
  return Promise.all(
    results.map(async ({ name, secrets, disabled }) => ({
      ...ChannelSettings.parse(await unseal(env.AGENTIKAS_SECRET_KEY, tenant, secrets)),
      name,
      disabled: Boolean(disabled),
    })),
  );
}

export async function saveChannel(
  env: RecordsEnv,
  tenant: string,
  name: string,
  settings: ChannelSettings,
): Promise<void> {
  await env.RECORDS.prepare("INSERT OR REPLACE INTO channels (tenant, name, secrets) VALUES (?, ?, ?)")
    .bind(tenant, name, await seal(env.AGENTIKAS_SECRET_KEY, tenant, settings))
    .run();
}
