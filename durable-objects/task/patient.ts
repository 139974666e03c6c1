const TRIES = 3;
const HARMLESS = new Set<PropertyKey>(["view", "events"]);

/** A stub whose reads are made again on a new one when the object restarts under them, as it does at every deploy. */
export function patient<Stub extends object>(connect: () => Stub): Stub {
  return new Proxy({} as Stub, {
    get: (_, method) =>
      method === "then"
        ? undefined
        : async (...args: unknown[]): Promise<unknown> => {
            for (let tries = 1; ; tries++) {
              try {
                return await (connect() as Record<PropertyKey, (...args: unknown[]) => unknown>)[method]?.(...args);
              } catch (error) {
                if (tries === TRIES || !HARMLESS.has(method) || (error as { overloaded?: boolean }).overloaded)
                  throw error;
              }
            }
          },
  });
}
