import * as z from "zod";

export const ForgeSettings = z.strictObject({
  kind: z.enum(["github", "gitea"]),
  api_url: z.url(),
  repository: z.string().regex(/^[\w.-]+\/[\w.-]+$/, 'Write it as "owner/name".'),
  token: z.string().trim().min(1),
});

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
  allowed_hosts: z.array(z.hostname()).default([]),
  registries: z.array(z.strictObject({ url: z.url(), token: z.string().trim().min(1) })).default([]),
});
export type RepoSettings = z.infer<typeof RepoSettings>;

const SECRET_FIELDS = new Set(["token", "password", "webhook_secret", "private_key"]);

/** The settings as they may be shown. */
export const withoutSecrets = (settings: RepoSettings): Record<string, unknown> =>
  JSON.parse(JSON.stringify(settings, (key, value) => (SECRET_FIELDS.has(key) ? undefined : value)));
