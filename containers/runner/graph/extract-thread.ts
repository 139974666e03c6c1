import { on } from "node:events";
import { type MessagePort, parentPort } from "node:worker_threads";
import { extractBatch } from "./extract-all.ts";

const port = parentPort as MessagePort;
for await (const [batch] of on(port, "message")) port.postMessage(await extractBatch(batch));
