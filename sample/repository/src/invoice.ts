import type { Cents } from "./money.js";

export interface Invoice {
  lines: { description: string; quantity: number; unitCents: Cents }[];
  taxPercent: number;
}

export function totalCents({ lines, taxPercent }: Invoice): Cents {
  const net = lines.reduce((sum, line) => sum + line.quantity * line.unitCents, 0);
  return net + Math.round((net * taxPercent) / 100);
}
