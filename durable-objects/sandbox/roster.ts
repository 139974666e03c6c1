import { DurableObject } from "cloudflare:workers";
import type { Instance } from "./instances.ts";

/** One tenant's running instances, so that a cancellation or a deletion can find them. */
export class Roster extends DurableObject {
  add(instance: Instance): void {
    this.ctx.storage.kv.put(instance.name, instance);
  }

  remove(name: string): void {
    this.ctx.storage.kv.delete(name);
  }

  list(): Instance[] {
    return [...this.ctx.storage.kv.list<Instance>()].map(([, instance]) => instance);
  }
}
