interface Flight {
  result: Promise<unknown>;
  controller: AbortController;
  waiters: number;
}

/** Work that several jobs may want at once. It runs once, and stops only when all of them have been cancelled. */
export class SharedWork {
  readonly #flights = new Map<string, Flight>();

  async join<Value>(key: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    signal.throwIfAborted();
    const current = this.#flights.get(key);
    const flight = current && !current.controller.signal.aborted ? current : this.#start(key, work);
    const left = Promise.withResolvers<never>();
    const leave = (): void => {
      // The last one out waits for the work to wind down, so that nothing is still writing when its job ends.
      if (--flight.waiters === 0) flight.controller.abort(signal.reason);
      else left.reject(signal.reason);
    };
    flight.waiters++;
    signal.addEventListener("abort", leave);
    try {
      return (await Promise.race([flight.result, left.promise])) as Value;
    } finally {
      signal.removeEventListener("abort", leave);
    }
  }

  #start(key: string, work: (signal: AbortSignal) => Promise<unknown>): Flight {
    const controller = new AbortController();
    const result = work(controller.signal).finally(() => {
      if (this.#flights.get(key) === flight) this.#flights.delete(key);
    });
    const flight = { result, controller, waiters: 0 };
    this.#flights.set(key, flight);
    return flight;
  }
}
