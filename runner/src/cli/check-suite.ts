import { isUtf8 } from 'node:buffer';
import type { Task } from '../../../shared/formats/task.ts';
import type { CheckReport } from '../checking/report.ts';
import { toUnchecked } from '../checking/report.ts';
import { checkPatch, patchOfWorkTree } from '../checking/suite/check.ts';
import type { SuiteOptions } from '../checking/suite/checker.ts';
import { type SandboxOrHostOptions, withSandbox } from '../sandbox/open.ts';
import { type Sandbox, SandboxError } from '../sandbox/sandbox.ts';
import { InputError } from '../system/errors.ts';
import { decodeText, readBytes } from '../system/text.ts';
import { workspaceAt } from '../system/workspace.ts';
import type { LoadedTask } from '../tasks/load.ts';
import { toPatchText } from '../tasks/suite.ts';
import { note } from './output.ts';

export interface SuiteCheckOptions extends SandboxOrHostOptions, Pick<SuiteOptions, 'cache' | 'installFromPatch'> {
  source?: string;
  patch?: string;
  save?: boolean;
  author: string;
}

export interface Checked {
  task: Task;
  report: CheckReport;
}

export async function checkSuiteTask(loaded: LoadedTask, options: SuiteCheckOptions): Promise<Checked> {
  const { source, patch: path } = options;
  const patch =
    source !== undefined ? await patchOfWorkTree(loaded, source) : path !== undefined ? await readPatch(path) : '';
  return checkAndKeep(loaded.task, options, (sandbox, suiteOptions) =>
    checkPatch(loaded, patch, sandbox, suiteOptions),
  );
}

/** A patch to a file in another encoding is no text, and goes to git as it is. */
async function readPatch(path: string): Promise<string | Buffer> {
  const bytes = await readBytes(path);
  const patch = isUtf8(bytes) || bytes.includes(0) ? toPatchText(decodeText(bytes, path)) : bytes;
  if (String(patch).trim() !== '') return patch;
  throw new InputError(
    `${path === '-' ? 'standard input' : path}: the patch is empty. Leave out --patch to check the starting code.`,
  );
}

async function checkAndKeep(
  task: Task,
  options: SuiteCheckOptions,
  check: (sandbox: Sandbox, options: SuiteOptions) => Promise<CheckReport>,
): Promise<Checked> {
  const startedAt = new Date().toISOString();
  const { cache, installFromPatch, jobs: split } = options;
  const report = await withSandbox(options, (sandbox, signal) =>
    check(sandbox, { cache, installFromPatch, split, signal }),
  ).catch((error) => {
    if (error instanceof SandboxError) return toUnchecked('error', error.reason, error.message);
    throw error;
  });
  if (!options.save) return { task, report };
  if (!report.execution) {
    note('Nothing is saved, as no test ran.');
    return { task, report };
  }
  const { saveCheck } = await import('../campaign/save-check.ts');
  const run = await saveCheck(workspaceAt(), task, report, options.author, startedAt);
  note(`Saved as run ${run}.`);
  return { task, report: { ...report, run } };
}
