import { parentPort } from "node:worker_threads";
import { extractBatch, type Source } from "./extract-all.ts";

parentPort?.on("message", async (batch: Source[]) => parentPort?.postMessage(await extractBatch(batch)));
