import { isUtf8 } from 'node:buffer';
import { type AnalysisFlags, analysisOn } from '../analysis/options.ts';
import { type CheckReport, unlessSandboxFails } from '../checking/report.ts';
import { checkPatch, readWorkTree } from '../checking/suite/check.ts';
import type { SuiteOptions } from '../checking/suite/checker.ts';
import { type SandboxOrHostOptions, withSandbox } from '../sandbox/open.ts';
import { InputError } from '../system/errors.ts';
import { decodeText, readBytes } from '../system/text.ts';
import type { LoadedTask } from '../tasks/load.ts';
import { toPatchText } from '../tasks/suite.ts';

export interface SuiteCheckOptions
  extends SandboxOrHostOptions,
    AnalysisFlags,
    Pick<SuiteOptions, 'cache' | 'installFromPatch'> {
  source?: string;
  patch?: string;
}

export async function checkSuiteTask(loaded: LoadedTask, options: SuiteCheckOptions): Promise<CheckReport> {
  const { source, patch: path } = options;
  const work = source === undefined ? undefined : await readWorkTree(loaded, source);
  const patch = work?.patch ?? (path === undefined ? '' : await readPatch(path));
  const { cache, installFromPatch, jobs: split } = options;
  const report = await unlessSandboxFails(
    withSandbox(options, (sandbox, signal) =>
      checkPatch(loaded, patch, sandbox, {
        cache,
        installFromPatch,
        split,
        signal,
        analysis: analysisOn(sandbox, options),
      }),
    ),
  );
  return { ...report, untracked: work?.untracked };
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
