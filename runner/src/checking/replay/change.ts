import type { Change } from '../../../../shared/formats/change.ts';
import type { Receipt } from '../../../../shared/formats/receipt.ts';
import { replayChange } from '../../gate/replay.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { VERSION } from '../../system/installation.ts';
import { pairVerdicts, resultOf } from './statuses.ts';

/** Gates a recorded change again, and compares its tests' statuses and its outcome. */
export async function receiptOfChange(
  change: Change,
  bundle: string,
  source: string,
  sandbox: Sandbox,
): Promise<Receipt> {
  const replayed = await replayChange(change.rules === 1 ? withTodaysChoices(change) : change, source, sandbox);
  const compared = pairVerdicts(change, replayed);
  const differences = compared.filter((pair) => pair.recorded !== pair.replayed);
  return {
    run: change.id,
    bundle,
    at: new Date().toISOString(),
    runner: VERSION,
    runtime: replayed.runtime,
    result: replayed.checks.length === 0 && differences.length === 0 ? 'inconclusive' : resultOf(differences),
    compared: compared.length,
    withheld: 0,
    differences,
  };
}

/** What rules 1 allowed unasked, today's rules must be told to allow. */
function withTodaysChoices(change: Change): Change {
  const allowed = { allowFailing: true, assumeInstalled: true, acceptTests: change.findings.accepted };
  return { ...change, choices: { ...change.choices, ...allowed } };
}
