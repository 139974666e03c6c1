export type Cents = number;

export function formatCents(cents: Cents): string {
  if (!Number.isInteger(cents)) throw new RangeError("An amount must be whole cents");
  return (cents / 100).toFixed(2);
}
