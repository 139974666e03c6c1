/** Keeps the start and the end of a stream, within `limit` bytes. */
export class BoundedOutput {
  readonly #half: number;
  readonly #start: Buffer[] = [];
  #end: Buffer[] = [];
  #endBytes = 0;
  #total = 0;

  constructor(limit: number) {
    this.#half = Math.floor(limit / 2) - 64;
  }

  push(chunk: Buffer): void {
    const room = Math.max(0, this.#half - this.#total);
    this.#total += chunk.length;
    if (room > 0) this.#start.push(chunk.subarray(0, room));
    if (chunk.length <= room) return;
    this.#end.push(chunk.subarray(room));
    this.#endBytes += chunk.length - room;
    if (this.#endBytes < 4 * this.#half) return;
    this.#end = [this.#tail()];
    this.#endBytes = this.#half;
  }

  toString(): string {
    const dropped = this.#total - 2 * this.#half;
    const gap = dropped > 0 ? `\n[${dropped} bytes of output left out]\n` : "";
    return Buffer.concat([...this.#start, Buffer.from(gap), this.#tail()]).toString();
  }

  #tail(): Buffer {
    return Buffer.concat(this.#end).subarray(-this.#half);
  }
}
