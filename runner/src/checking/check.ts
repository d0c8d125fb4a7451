import { LATEST_READER, readAnswer } from '../../../shared/derive/readers.ts';
import type { Files } from '../../../shared/formats/common.ts';
import { outcomeOf } from '../../../shared/judge/outcome.ts';
import { type Sandbox, SandboxError } from '../sandbox/sandbox.ts';
import type { LoadedTask } from '../tasks/load.ts';
import { executeChecks } from './execute.ts';
import { outlinerOf } from './outline.ts';
import { preflight } from './preflight.ts';
import { type CheckReport, toUnchecked } from './report.ts';

/** Takes changed files through the same admission and checks as a model's reply. With none, checks the starting code. */
export async function checkCandidate(loaded: LoadedTask, files: Files, sandbox: Sandbox): Promise<CheckReport> {
  try {
    if (loaded.task.terms.suite) return await (await import('./suite/check.ts')).checkFiles(loaded, files, sandbox);
    const reading = await readAnswer(
      { reader: LATEST_READER },
      loaded.task,
      { files },
      outlinerOf(loaded.task, sandbox),
    );
    if (reading.kind === 'rejected') return toUnchecked('rejected', reading.reason, reading.detail);
    const proposal = reading.kind === 'patch' ? reading.proposal : { files: {}, rule: 'files' };
    const changed = proposal.files;
    const isChanged = Object.keys(changed).length > 0;
    const [start, patched] = await Promise.all([
      preflight(loaded, sandbox, { repair: isChanged ? changed : undefined }),
      isChanged ? executeChecks(loaded.task, changed, sandbox) : null,
    ]);
    const execution = patched ?? start;
    return { ...outcomeOf(execution), start, execution, proposal };
  } catch (error) {
    if (error instanceof SandboxError) return toUnchecked('error', error.reason, error.message);
    throw error;
  }
}
