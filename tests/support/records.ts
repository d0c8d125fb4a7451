import { newChainId } from '../../runner/src/publish/append/own-chain.ts';
import { folderSource } from '../../runner/src/publish/folder.ts';
import { toCandidate } from '../../shared/contract.ts';
import { digestOf, utf8 } from '../../shared/digest.ts';
import { packRun, signBundle } from '../../shared/evidence/bundle/pack.ts';
import { appendEntries } from '../../shared/evidence/index/append.ts';
import { type Entry, HEADS_LIST } from '../../shared/evidence/index/format.ts';
import { openIndex } from '../../shared/evidence/index/open.ts';
import { memorySource } from '../../shared/evidence/sources/memory.ts';
import { verifyEvidence } from '../../shared/evidence/verify.ts';
import type { Plan, Run } from '../../shared/formats/run.ts';
import { summarizeRun } from '../../shared/judge/summary.ts';
import { operator } from './evidence.ts';

/** One campaign as its publisher holds it, free to change before signing it again. */
export interface Records {
  plan: Plan;
  runs: Run[];
}

export async function readEvidence(evidence: string) {
  const source = folderSource(evidence);
  const runs: Run[] = [];
  await verifyEvidence(source, { onBundle: ({ run }) => void (run && runs.push(run)) });
  return { plans: (await (await openIndex(source)).loadAll()).plans, runs };
}

/** Of evidence that holds one campaign. */
export async function readRecords(evidence: string): Promise<Records> {
  const { plans, runs } = await readEvidence(evidence);
  return { plan: [...plans.values()][0] as Plan, runs };
}

async function redoDigests({ plan, runs }: Records) {
  for (const { id, task, start, attempts } of runs) {
    const before = task.contract;
    task.terms.hidden = await digestOf(task.hidden);
    task.contract = await digestOf(task.terms);
    for (const planned of plan.runs)
      if (planned.id === id && planned.contract === before) planned.contract = task.contract;
    for (const { execution, proposal } of [{ execution: start, proposal: null }, ...attempts]) {
      if (execution) execution.candidate = await digestOf(toCandidate(task.terms, proposal?.files ?? {}));
    }
  }
}

/** Redoes every digest and summary, signs all with the operator's key, and verifies the result. */
export async function signAndVerify(given: Records, { seal = false, changeEntries = (_: Entry[]) => {} } = {}) {
  // Through JSON, so that runs no longer share their task.
  const records: Records = JSON.parse(JSON.stringify(given));
  await redoDigests(records);
  const at = records.plan.createdAt;
  const files = new Map<string, string>();
  const entries: Entry[] = [{ kind: 'plan', at, plan: records.plan }];
  for (const run of records.runs) {
    const packed = await packRun(run);
    for (const [name, text] of Object.entries(signBundle(packed, operator, seal)))
      files.set(`${packed.bundle}/${name}`, text);
    entries.push({
      kind: 'run',
      at,
      state: seal ? 'sealed' : 'published',
      bundle: packed.bundle,
      summary: await summarizeRun(run),
    });
  }
  changeEntries(entries);
  const index = await appendEntries({ id: newChainId(operator) }, entries, operator, at);
  const all = [...files, ...index.files, [HEADS_LIST, `${index.chain.name}\n`] as const];
  return verifyEvidence(memorySource(new Map(all.map(([path, text]) => [path, utf8(text)]))));
}
