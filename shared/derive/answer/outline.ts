import * as z from 'zod/mini';

const Statement = z.object({
  names: z.array(z.string()),
  isImport: z.boolean(),
  /** Line numbers, from 1. */
  first: z.int(),
  last: z.int(),
  signature: z.nullable(z.string()),
  headerEnd: z.nullable(z.int()),
});
export type Statement = z.infer<typeof Statement>;

export const Described = z.object({
  error: z.nullable(z.object({ line: z.nullable(z.int()), message: z.string() })),
  statements: z.array(Statement),
});
export type Outline = z.infer<typeof Described> & { text: string };

/** Compiles each source, and runs none. The Python that would run the checks is the judge of their syntax. */
export type Outliner = (sources: string[]) => Promise<Outline[]>;

/** The last top-level statement that binds a name: the one that counts when the module has run. */
export function definitionOf({ statements }: Outline, name: string): Statement | undefined {
  return statements.findLast(({ names }) => names.includes(name));
}
