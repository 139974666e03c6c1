import { request } from "@octokit/request";
import * as z from "zod";
import { AgentikasError } from "../errors.ts";
import type { ForgeSettings } from "../tenants/repo-settings.ts";
import { clip } from "../text.ts";

const TIMEOUT_MS = 20_000;
const MAX_PAGES = 20;

export class ForgeError extends AgentikasError {
  status = 0;
}

/** For `catch`: gives `undefined` for these HTTP statuses, and throws anything else again. */
export const allowing =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (!(error instanceof ForgeError) || error.failure.retry || !statuses.includes(error.status)) throw error;
  };

interface Reply {
  status: number;
  headers: Record<string, string | number | undefined>;
  data: unknown;
}

/** A `Retry-After` header holds seconds or a date. */
export function retryAfterMs(header: string | number | null | undefined): number | undefined {
  const ms = Number(header ?? Number.NaN) * 1000 || Date.parse(String(header)) - Date.now();
  return ms > 0 ? Math.min(ms, 3_600_000) : undefined;
}

function explain({ kind }: ForgeSettings, call: string, reply: Reply | undefined, said: string): ForgeError {
  const forge = kind === "github" ? "GitHub" : "Gitea";
  if (!reply) return new ForgeError("forge-down", `${forge} cannot be reached.`, { retry: true });
  const { status, headers, data } = reply;
  // A proxy's error page is not worth showing.
  const reason = typeof data === "string" ? "" : ` (${clip(said.replace(/ - https?:\S+$/, ""), 300)})`;
  const answered = `${forge} answered ${status} to ${call}${reason}.`;
  const exhausted = headers["x-ratelimit-remaining"] === "0";
  if (status === 429 || (status === 403 && (exhausted || headers["retry-after"] || /rate limit/i.test(said)))) {
    const reset = exhausted ? Number(headers["x-ratelimit-reset"]) - Date.now() / 1000 : undefined;
    const retry_after_ms = Math.ceil(retryAfterMs(headers["retry-after"] ?? reset) ?? 60_000);
    return new ForgeError("forge-rate-limit", `${forge}'s rate limit was reached.`, { retry: true, retry_after_ms });
  }
  if (status >= 500 || status === 408) return new ForgeError("forge-down", answered, { retry: true });
  if (status === 401)
    return new ForgeError("forge-auth", `${answered} Register the repository again with a valid token or App key.`);
  if (status === 403) {
    const needed = headers["x-accepted-github-permissions"] ?? "the permissions in the connection guide";
    return new ForgeError("forge-permission", `${answered} Give the token or App ${needed}.`);
  }
  if (status === 404 || status === 410 || status < 400) {
    const remedy =
      "It was deleted or moved, the credential cannot see it, or forge.api_url or forge.repository is wrong.";
    return new ForgeError("forge-missing", `${answered} ${remedy}`);
  }
  return new ForgeError("forge-refused", answered);
}

/** People give the site's address as often as its API's. */
function apiRoot({ kind, api_url }: ForgeSettings): string {
  const root = api_url.replace(/\/+$/, "");
  if (kind === "gitea") return root.endsWith("/api/v1") ? root : `${root}/api/v1`;
  return root === "https://github.com" ? "https://api.github.com" : root;
}

type Fields = Record<string, unknown>;

export interface Client {
  /** In `route`, `{repository}` stands for the repository's own path. No redirect is followed. */
  send(route: string, parameters?: Fields): Promise<Reply>;
  read<Value>(schema: z.ZodType<Value>, route: string, parameters?: Fields): Promise<Value>;
  /** Every page of a list. */
  list<Item>(page: z.ZodType<Item[]>, route: string, parameters?: Fields): Promise<Item[]>;
}

/** `forget` drops a token that was kept, and says whether there was one. A call that it denied is then made again. */
export function clientOf(
  settings: ForgeSettings,
  authorization: () => Promise<string>,
  forget?: () => boolean,
): Client {
  const [owner, repo] = settings.repository.split("/");
  const github = settings.kind === "github";

  async function sendOnce(route: string, { request: options, ...parameters }: Fields): Promise<Reply> {
    const template = route.replace("{repository}", "/repos/{owner}/{repo}");
    const fields = {
      ...(route.includes("{repository}") && { owner, repo }),
      ...parameters,
      baseUrl: apiRoot(settings),
      headers: {
        authorization: await authorization(),
        "user-agent": "agentikas",
        ...(github ? { "x-github-api-version": "2022-11-28" } : { accept: "application/json" }),
      },
      request: { redirect: "manual" as const, signal: AbortSignal.timeout(TIMEOUT_MS), ...(options as object) },
    };
    const { method, url } = request.endpoint(template, fields);
    const refusal = (reply: Reply | undefined, said: string): ForgeError =>
      Object.assign(explain(settings, `${method} ${new URL(url).pathname}`, reply, said), {
        status: reply?.status ?? 0,
      });
    const reply = await request(template, fields).catch(
      ({ response, message }: { response?: Reply; message: string }) => {
        throw refusal(response, message);
      },
    );
    if (reply.status === 301 || reply.status === 307) throw refusal(reply, "moved");
    return reply;
  }

  const send = (route: string, parameters: Fields = {}): Promise<Reply> =>
    sendOnce(route, parameters).catch((error: unknown) => {
      allowing(401, 403)(error);
      if (!forget?.()) throw error;
      return sendOnce(route, parameters);
    });

  function parse<Value>(schema: z.ZodType<Value>, route: string, { data }: Reply): Value {
    const parsed = schema.safeParse(data);
    if (parsed.success) return parsed.data;
    const reason = clip(z.prettifyError(parsed.error), 200);
    throw new ForgeError("forge-refused", `The reply to ${route} is not the forge's: ${reason}. Check forge.api_url.`);
  }

  return {
    send,
    read: async (schema, route, parameters) => parse(schema, route, await send(route, parameters)),
    async list(schema, route, parameters) {
      const items = [];
      for (let page = 1; page <= MAX_PAGES; page++) {
        const reply = await send(route, { ...parameters, page, ...(github ? { per_page: 100 } : { limit: 50 }) });
        const found = parse(schema, route, reply);
        items.push(...found);
        // Some of Gitea's lists give only a count.
        const more =
          /rel="next"/.test(`${reply.headers.link}`) || items.length < Number(reply.headers["x-total-count"]);
        if (!more || !found.length) break;
      }
      return items;
    },
  };
}
