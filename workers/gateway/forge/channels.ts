import { randomBytes } from "node:crypto";
import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { ChannelSettings, ChannelView, listChannels, saveChannel, showChannel } from "#core/forge/channels.ts";
import { requirePublicUrl } from "#core/tenants/addresses.ts";
import { Name } from "#core/tenants/settings.ts";
import { parse, route } from "../route.ts";

const MAX_CHANNELS = 20;

function requireAllowed(settings: ChannelSettings): void {
  if (settings.kind !== "email") requirePublicUrl("url", settings.url);
  else if (settings.from)
    throw new AgentikasError(
      "forbidden",
      "from: The sending domain is the installation's, so this needs the admin token.",
    );
}

export const CHANNEL_ROUTES = [
  route({
    method: "GET",
    path: "/t/:tenant/channels",
    access: "read",
    summary: "The tenant's notification channels, without secrets",
    response: z.object({ channels: z.array(ChannelView) }),
    handle: async ({ env, tenant }) => ({ channels: (await listChannels(env, tenant.id)).map(showChannel) }),
  }),
  route({
    method: "PUT",
    path: "/t/:tenant/channels/:name",
    access: "write",
    summary: "Add or replace a channel. A new webhook with no secret is given one, which is shown only now",
    body: ChannelSettings,
    response: ChannelView.extend({ secret: z.string().optional() }),
    async handle({ env, tenant, admin, param, body }) {
      const { name } = parse(z.object({ name: Name }), { name: param("name") });
      if (!admin) requireAllowed(body);
      const channels = await listChannels(env, tenant.id);
      const before = channels.find((channel) => channel.name === name);
      if (!before && channels.length >= MAX_CHANNELS)
        throw new AgentikasError("invalid-request", `A tenant can have ${MAX_CHANNELS} channels. Delete one first.`);
      let secret: string | undefined;
      if (body.kind === "webhook" && !body.secret) {
        if (before?.kind === "webhook") body.secret = before.secret;
        else body.secret = secret = `whsec_${randomBytes(32).toString("base64")}`;
      }
      await saveChannel(env, tenant.id, name, body);
      return { ...showChannel({ ...body, name, disabled: false }), secret };
    },
  }),
  route({
    method: "DELETE",
    path: "/t/:tenant/channels/:name",
    access: "write",
    summary: "Delete a channel",
    response: z.object({ name: z.string() }),
    async handle({ env, tenant, param }) {
      const name = param("name");
      const { meta } = await env.RECORDS.prepare("DELETE FROM channels WHERE tenant = ? AND name = ?")
        .bind(tenant.id, name)
        .run();
      if (!meta.changes) throw new AgentikasError("not-found", `There is no channel "${name}".`);
      return { name };
    },
  }),
];
