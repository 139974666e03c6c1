import type { ReactNode } from "react";
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import type { UsageLine } from "#core/schemas/operations.ts";
import { money } from "../../ui/format.ts";

export default function DayChart({ month, days }: { month: string; days: UsageLine[] }): ReactNode {
  const length = new Date(Number(month.slice(0, 4)), Number(month.slice(5)), 0).getDate();
  const data = Array.from({ length }, (_, index) => {
    const name = `${month}-${String(index + 1).padStart(2, "0")}`;
    return { name, usd: days.find((day) => day.name === name)?.usd ?? 0 };
  });
  const axis = { axisLine: false, tickLine: false, tick: { fill: "var(--dim)", fontSize: 11 } };
  return (
    <BarChart responsive width="100%" height={200} data={data} aria-label="Spend by day">
      <CartesianGrid vertical={false} stroke="var(--border)" />
      <XAxis dataKey="name" tickFormatter={(name: string) => String(Number(name.slice(8)))} {...axis} />
      <YAxis width={56} tickFormatter={money} {...axis} />
      <Tooltip
        isAnimationActive={false}
        cursor={{ fill: "var(--hover)" }}
        formatter={(usd) => money(Number(usd))}
        contentStyle={{ background: "var(--raised)", border: "1px solid var(--border)", borderRadius: 8 }}
      />
      <Bar dataKey="usd" name="Spend" fill="var(--accent)" radius={[3, 3, 0, 0]} isAnimationActive={false} />
    </BarChart>
  );
}
