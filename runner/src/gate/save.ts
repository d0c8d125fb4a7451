import type { Files } from '../../../shared/formats/common.ts';
import { selectAttempt } from '../../../shared/verdict/outcome.ts';
import { recordAnswers } from '../campaign/record-answers.ts';
import { openCatalog } from '../evidence/catalog.ts';
import type { SandboxOptions } from '../sandbox/open.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { LoadedTask } from '../task/load.ts';
import { note } from '../terminal/output.ts';
import { workspaceAt } from '../workspace.ts';
import { type CheckReport, toUnchecked } from './check.ts';

/** Checks the files as a campaign of one run, and reports from that run's record, so that the two cannot differ. */
export async function checkAndSave(
  loaded: LoadedTask,
  files: Files,
  sandbox: Sandbox,
  options: SandboxOptions & { author: string },
): Promise<CheckReport> {
  const workspace = workspaceAt();
  const orders = [{ loaded, model: options.author, answers: [{ files }] }];
  const { runs, stopped } = await recordAnswers({
    workspace,
    sandbox,
    origin: 'imported',
    orders,
    sandboxOptions: options,
  });
  const [saved] = runs;
  if (!saved?.bundle)
    return toUnchecked('error', stopped?.reason ?? 'unfinished', stopped?.message ?? 'The run did not finish.');
  const catalog = await openCatalog(workspace);
  const run = await catalog.readRun(catalog.findRun(saved.id));
  note(`Saved as run ${run.id}.`);
  return { ...selectAttempt(run.attempts), start: run.start, run: run.id };
}
