import * as z from "zod";
import { pkcs8Of } from "../forge/private-key.ts";

export const ForgeSettings = z
  .strictObject({
    kind: z.enum(["github", "gitea"]),
    api_url: z.url({ protocol: /^https?$/ }),
    repository: z
      .string()
      .trim()
      .regex(/^(?!\.+\/)[\w.-]+\/(?!\.+$)[\w.-]+$/, 'Write it as "owner/name".'),
    token: z
      .string()
      .trim()
      .regex(/^[!-~]+$/, "A token is one word of ASCII.")
      .optional(),
    app: z
      .strictObject({
        /** The App's id or its client id. */
        id: z.union([z.int(), z.string().trim().min(1)]),
        private_key: z.string().refine(pkcs8Of, "Give the whole .pem file that GitHub made for the App."),
      })
      .optional(),
  })
  .refine(({ token, app }) => !token !== !app, 'Give either "token" or "app".')
  .refine(({ kind, app }) => kind === "github" || !app, 'Only GitHub has Apps. Give "token".');
export type ForgeSettings = z.infer<typeof ForgeSettings>;

export const Approval = z.enum(["never", "risky", "always"]);
export type Approval = z.infer<typeof Approval>;

/** The body of `PUT /t/:tenant/repos/:name`. */
export const RepoSettings = z.strictObject({
  url: z.string().trim().min(1).max(2000),
  /** For git over HTTP where there is no forge. */
  git_credentials: z.strictObject({ username: z.string(), password: z.string() }).optional(),
  forge: ForgeSettings.optional(),
  webhook_secret: z.string().min(1).optional(),
  /** By default, the repository's default branch. */
  base_branch: z.string().min(1).optional(),
  approval: Approval.default("risky"),
  protected_paths: z.array(z.string()).default([]),
  /** By default, the bound that `team.yaml` gives. */
  max_attempts: z.int().min(1).max(20).optional(),
  /** How many follow-up tasks one pull request can have. */
  follow_up_rounds: z.int().min(0).max(50).default(5),
  /** Merges a proven pull request once it is approved and its checks have passed. */
  auto_merge: z.boolean().default(false),
  merge_method: z.enum(["merge", "squash", "rebase"]).default("merge"),
  allowed_hosts: z.array(z.hostname()).default([]),
  registries: z.array(z.strictObject({ url: z.url(), token: z.string().trim().min(1) })).default([]),
});
export type RepoSettings = z.infer<typeof RepoSettings>;

const SECRET_FIELDS = new Set(["token", "username", "password", "webhook_secret", "private_key"]);

/** The settings as they may be shown. */
export const withoutSecrets = (settings: RepoSettings): Record<string, unknown> =>
  JSON.parse(JSON.stringify(settings, (key, value) => (SECRET_FIELDS.has(key) ? undefined : value)));
