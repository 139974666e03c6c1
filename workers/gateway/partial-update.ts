import * as z from "zod";

type Nullable<Shape> = { [Name in keyof Shape]: z.ZodOptional<z.ZodNullable<z.ZodType<z.output<Shape[Name]>>>> };

/** The body of a PATCH: any of the fields, or null. */
export const nullable = <Shape extends z.ZodRawShape>(shape: Shape): Nullable<Shape> =>
  Object.fromEntries(
    Object.entries(shape).map(([name, field]) => [
      name,
      z.nullish(field instanceof z.ZodDefault ? field.unwrap() : field),
    ]),
  ) as Nullable<Shape>;

export const withoutNulls = (fields: object): object =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null && value !== undefined));

/** The fields given replace the old ones; `null` removes one. */
export const merged = (old: object, changes: object, shape: z.ZodRawShape): object =>
  withoutNulls(Object.fromEntries(Object.entries({ ...old, ...changes }).filter(([name]) => name in shape)));
