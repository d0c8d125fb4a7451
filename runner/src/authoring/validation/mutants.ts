import * as z from 'zod';
import type { Files } from '../../../../shared/formats/common.ts';
import type { Task } from '../../../../shared/formats/task.ts';
import type { Survivor } from '../../../../shared/formats/validation.ts';
import { diffFiles } from '../../../../shared/present/export/patch.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { callTool } from '../../sandbox/tool.ts';

const TOOL_SECONDS = 120;

const LineChanges = z.array(z.strictObject({ line: z.int().positive(), operator: z.string(), text: z.string() }));

/** The reference with one line of one file changed to `text`. */
export interface Mutant {
  file: string;
  line: number;
  operator: string;
  text: string;
}

export async function makeMutants(task: Task, reference: Files, sandbox: Sandbox): Promise<Mutant[]> {
  const mutants: Mutant[] = [];
  for (const [file, source] of Object.entries(reference)) {
    if (!file.endsWith('.py')) continue;
    const changes = await callTool(sandbox, {
      module: 'mutate',
      name: 'mutants',
      argument: { source, function: task.terms.function ?? null },
      image: task.terms.image,
      seconds: TOOL_SECONDS,
    });
    for (const change of LineChanges.parse(changes)) mutants.push({ file, ...change });
  }
  return mutants;
}

export function applyMutant(reference: Files, { file, line, text }: Mutant): Files {
  const lines = (reference[file] ?? '').split('\n');
  lines[line - 1] = text;
  return { ...reference, [file]: lines.join('\n') };
}

export function toSurvivor(reference: Files, mutant: Mutant): Survivor {
  const { file, line, operator } = mutant;
  return { file, line, operator, diff: diffFiles(reference, applyMutant(reference, mutant)) };
}
