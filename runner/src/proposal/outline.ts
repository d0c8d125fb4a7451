import * as z from 'zod';
import type { Task } from '../../../shared/formats/task.ts';
import { callTool } from '../checking/tool.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';

const Statement = z.object({
  names: z.array(z.string()),
  isImport: z.boolean(),
  /** Line numbers, from 1. */
  first: z.int(),
  last: z.int(),
  signature: z.string().nullable(),
  headerEnd: z.int().nullable(),
});
export type Statement = z.infer<typeof Statement>;

const Described = z.object({
  error: z.object({ line: z.int().nullable(), message: z.string() }).nullable(),
  statements: z.array(Statement),
});
export type Outline = z.infer<typeof Described> & { text: string };

/** Compiles each source, and runs none. The Python that would run the checks is the judge of their syntax. */
export async function outlineSources(task: Task, sources: string[], sandbox: Sandbox): Promise<Outline[]> {
  if (sources.length === 0) return [];
  const answer = await callTool(sandbox, {
    module: 'outline',
    name: 'outline',
    argument: sources,
    image: task.terms.image,
  });
  const described = z.array(Described).length(sources.length).parse(answer);
  return described.map((each, index) => ({ ...each, text: sources[index] ?? '' }));
}

/** The last top-level statement that binds a name: the one that counts when the module has run. */
export function definitionOf({ statements }: Outline, name: string): Statement | undefined {
  return statements.findLast(({ names }) => names.includes(name));
}
