import * as z from "zod";

/** The body of a PATCH: any of the fields, or null. */
export const nullable = (shape: z.ZodRawShape): z.ZodRawShape =>
  Object.fromEntries(
    Object.entries(shape).map(([name, field]) => [
      name,
      z.nullish(field instanceof z.ZodDefault ? field.unwrap() : field),
    ]),
  );

/** The fields given replace the old ones; `null` removes one. */
export const merged = (old: object, changes: object, shape: z.ZodRawShape): object =>
  Object.fromEntries(
    Object.entries({ ...old, ...changes }).filter(
      ([name, value]) => name in shape && value !== null && value !== undefined,
    ),
  );
