import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { shortHash } from "#core/hash.ts";
import { MAX_ENTRIES } from "#core/library/memory.ts";
import { MEMORY } from "#core/library/records.ts";
import { MemoryEntry, MemoryPage, MemoryText } from "#core/library/schemas.ts";
import { tidyPath } from "#core/library/words.ts";
import { loadRepo } from "#core/tenants/repos.ts";
import { Page, route } from "../route.ts";
import { teamInForce } from "../team.ts";
import { pageFrom } from "./shelves.ts";

const NewEntry = z.strictObject({
  ...MemoryText.partial({ tags: true, files: true }).shape,
  repo: z.string().optional(),
  persona: z.string().optional(),
});

export const MEMORY_ROUTES = [
  route({
    method: "GET",
    path: "/t/:tenant/memory",
    access: "read",
    summary: "Memory entries, newest first",
    query: Page.extend(MemoryEntry.pick({ repo: true, persona: true, status: true }).partial().shape),
    response: MemoryPage,
    handle: (call) => pageFrom(MEMORY, call, "memory"),
  }),
  route({
    method: "POST",
    path: "/t/:tenant/memory",
    access: "write",
    summary: "Add a memory entry",
    body: NewEntry,
    response: MemoryEntry,
    async handle({ env, tenant, body }) {
      const [{ name: repo }, { team }] = await Promise.all([
        loadRepo(env, tenant.id, body.repo),
        teamInForce(env, tenant.id),
      ]);
      const { persona = team.default_persona, text, tags = [], files = [] } = body;
      const personas = Object.keys(team.personas);
      if (!personas.includes(persona))
        throw new AgentikasError("invalid-request", `persona: Use one of ${personas.join(", ")}.`);
      if ((await MEMORY.list(env, tenant.id, { repo }, MAX_ENTRIES)).length >= MAX_ENTRIES)
        throw new AgentikasError(
          "conflict",
          `${repo} has ${MAX_ENTRIES} memory entries, which is the limit. Delete one first.`,
        );
      const entry: MemoryEntry = {
        ...{ id: shortHash(crypto.randomUUID()), repo, persona, text, tags, files: files.map(tidyPath) },
        ...{ status: "active", author: "person", task_id: null, created_at: Date.now() },
      };
      await MEMORY.insert(env, tenant.id, entry).run();
      return entry;
    },
  }),
  route({
    method: "PATCH",
    path: "/t/:tenant/memory/:id",
    access: "write",
    summary: "Edit a memory entry, which makes it a person's",
    body: z.strictObject(MemoryText.partial().shape),
    response: MemoryEntry,
    async handle({ env, tenant, param, body }) {
      const id = param("id");
      const cited = body.files && ({ files: body.files.map(tidyPath), status: "active" } as const);
      await MEMORY.update(env, tenant.id, { id }, { ...body, ...cited, author: "person" }).run();
      return MEMORY.get(env, tenant.id, id);
    },
  }),
  route({
    method: "DELETE",
    path: "/t/:tenant/memory/:id",
    access: "write",
    summary: "Delete a memory entry",
    async handle({ env, tenant, param }) {
      const { id } = await MEMORY.get(env, tenant.id, param("id"));
      await MEMORY.remove(env, tenant.id, id).run();
      return {};
    },
  }),
];
