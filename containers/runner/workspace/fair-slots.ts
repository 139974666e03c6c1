/** A limit on work at once. A free slot goes to the tenant that holds fewest and, among those, was served longest ago. */
export function fairSlots(width: number): <Result>(tenant: string, work: () => Promise<Result>) => Promise<Result> {
  /** In the order of their turns. */
  const tenants = new Map<string, { running: number; waiting: (() => void)[] }>();
  let free = width;

  function fill(): void {
    while (free > 0) {
      const [next] = [...tenants]
        .filter(([, { waiting }]) => waiting.length)
        .sort(([, a], [, b]) => a.running - b.running);
      if (!next) return;
      const [tenant, line] = next;
      tenants.delete(tenant);
      tenants.set(tenant, line);
      free--;
      line.running++;
      line.waiting.shift()?.();
    }
  }

  return async (tenant, work) => {
    const line = tenants.get(tenant) ?? { running: 0, waiting: [] };
    tenants.set(tenant, line);
    await new Promise<void>((start) => {
      line.waiting.push(start);
      fill();
    });
    try {
      return await work();
    } finally {
      free++;
      if (!--line.running && !line.waiting.length) tenants.delete(tenant);
      fill();
    }
  };
}
