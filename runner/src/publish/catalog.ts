import { join } from 'node:path';
import { TASK, TaskFile } from '../../../shared/evidence/bundle/format.ts';
import { signBundle } from '../../../shared/evidence/bundle/pack.ts';
import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import { summarizeChange } from '../../../shared/evidence/change/summary.ts';
import {
  byFinish,
  type ChangeEntry,
  HEADS_LIST,
  hasFiles,
  nameOf,
  type RunEntry,
} from '../../../shared/evidence/index/format.ts';
import { mayBeGate, readListing } from '../../../shared/evidence/index/listing.ts';
import { type EvidenceIndex, openIndex } from '../../../shared/evidence/index/open.ts';
import { parseAs, parseJson } from '../../../shared/evidence/json.ts';
import type { BundleReport } from '../../../shared/evidence/reports.ts';
import type { Change } from '../../../shared/formats/change.ts';
import type { Plan, Run } from '../../../shared/formats/run.ts';
import { InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import type { Workspace } from '../system/workspace.ts';
import { folderSource } from './folder.ts';
import { disposableSigner, loadSigner } from './keys.ts';
import { type Outbox, openOutbox } from './outbox.ts';
import { verifyFiles } from './packed.ts';
import { sealingOf } from './sealing.ts';

/** `bundle` is `null` for another workspace's record whose files were never published. */
export type CatalogRun = Omit<RunEntry, 'at' | 'again'>;
export type CatalogChange = Omit<ChangeEntry, 'at'>;
export type CatalogRecord = CatalogRun | CatalogChange;

/** Every campaign, run and gated change that this workspace made or that its evidence folder lists, oldest first. */
export interface Catalog {
  plans: Plan[];
  runs: CatalogRun[];
  changes: CatalogChange[];
  /** A run or a change, by the beginning of its id or its bundle's. */
  find(prefix: string): CatalogRecord;
  findRun(prefix: string): CatalogRun;
  /** The whole run where this workspace made it, sealed parts included. */
  readRun(run: CatalogRun): Promise<Run>;
  readChange(change: CatalogChange): Promise<Change>;
  /** A signed bundle that verifies on its own. What is sealed in the evidence folder is sealed in the zip. */
  zip(record: CatalogRecord): Promise<Uint8Array>;
}

export async function openCatalog(workspace: Workspace): Promise<Catalog> {
  const outbox = openOutbox(workspace);
  const index = await (await openIndex(folderSource(workspace.evidence))).loadAll();
  const fault = index.problems.find(({ file }) => file !== HEADS_LIST);
  if (fault)
    notify(`${join(workspace.evidence, fault.file)}: ${fault.detail} Runs may be missing; see patchdesk verify.`);

  const { plans, byId } = await gather(index, outbox);
  const records = [...byId.values()].sort(byFinish);
  const runs = records.filter((each) => each.kind === 'run');
  const fromEvidence = async (record: CatalogRecord): Promise<BundleReport> => {
    const listed = index.getRecord(record.summary.id);
    if (!listed || !hasFiles(listed))
      throw new InputError(`${nameOf(record)} is ${record.state}, and has no files here. ${record.reason}`);
    return assertVerified(await verifyBundle(index.source, listed.bundle, { listed, index }), workspace.evidence);
  };
  const read = (record: CatalogRecord): Promise<BundleReport> =>
    outbox.has(record.summary.id) ? fromOutbox(outbox, record.summary.id) : fromEvidence(record);
  return {
    plans: plans.sort((a, b) => a.createdAt.localeCompare(b.createdAt)),
    runs,
    changes: records.filter((each) => each.kind === 'change'),
    find: (prefix) => byId.get(prefix) ?? findByPrefix(records, prefix),
    findRun(prefix) {
      const known = byId.get(prefix);
      return known?.kind === 'run' ? known : findByPrefix(runs, prefix);
    },
    readRun: async (run) => (await read(run)).run as Run,
    readChange: async (change) => (await read(change)).change as Change,
    async zip(record) {
      const { id } = record.summary;
      const { toZip } = await import('../../../shared/evidence/bundle/zip.ts');
      const isOwn = outbox.has(id) && (record.state === 'unpublished' || record.state === 'private');
      if (!isOwn) return toZip(await fromEvidence(record));
      const { hold, summary } = outbox.shelfOf(id).read(id);
      if (hold) throw new InputError(`${nameOf(record)} is held back, so it makes no zip. ${hold}`);
      const isSealed = 'contract' in summary && sealingOf(index).staysSealed(summary);
      return toZip(await fromOutbox(outbox, id, loadSigner(), isSealed));
    },
  };
}

async function gather(
  index: EvidenceIndex,
  outbox: Outbox,
): Promise<{ plans: Plan[]; byId: Map<string, CatalogRecord> }> {
  const listing = await readListing(index);
  const plans = new Map([...index.plans, ...outbox.plans.all().map(({ plan }) => [plan.id, plan] as const)]);
  const byId = new Map<string, CatalogRecord>(
    [...listing.runs, ...listing.changes].map((each) => [each.summary.id, each]),
  );
  for (const id of [...outbox.runs.names(), ...outbox.changes.names()]) {
    const listed = byId.get(id);
    if (listed?.bundle) continue;
    const { summary, bundle, hold, untracked } = outbox.shelfOf(id).read(id);
    const state = listed?.state ?? (untracked ? 'private' : 'unpublished');
    const facts = { bundle, state, reason: listed?.reason ?? hold ?? undefined };
    byId.set(id, 'contract' in summary ? { kind: 'run', summary, ...facts } : { kind: 'change', summary, ...facts });
  }
  // The outbox also knows the gates of format 2 that the evidence folder has no files of.
  for (const [id, record] of byId) {
    const isCandidate = record.kind === 'run' && mayBeGate(record.summary, plans.get(record.summary.campaign));
    const gate = isCandidate && outbox.hasRun(id) && (await readOwnGate(outbox, id));
    if (gate) byId.set(id, { ...record, kind: 'change', summary: summarizeChange(gate) });
  }
  const isOfGate = ({ runs }: Plan): boolean => runs.some(({ id }) => byId.get(id)?.kind === 'change');
  return { plans: [...plans.values()].filter((plan) => !isOfGate(plan)), byId };
}

export async function readOwnGate(outbox: Outbox, id: string): Promise<Change | null> {
  const place = outbox.runs.pathOf(id);
  const { terms } = parseAs(TaskFile, parseJson(outbox.readBundle(id).files[TASK] ?? '', place), place);
  return terms.suite?.gate ? (await fromOutbox(outbox, id)).change : null;
}

async function fromOutbox(
  outbox: Outbox,
  id: string,
  signer = disposableSigner(),
  isSealed = false,
): Promise<BundleReport> {
  const packed = outbox.readBundle(id);
  const report = await verifyFiles(packed.bundle, signBundle(packed, signer, isSealed));
  return assertVerified(report, outbox.shelfOf(id).pathOf(id));
}

function assertVerified(report: BundleReport, place: string): BundleReport {
  const [problem] = report.problems;
  if (problem) throw new InputError(`${place}: the record does not verify. ${problem.file}: ${problem.detail}`);
  return report;
}

function findByPrefix<T extends CatalogRecord>(records: T[], name: string): T {
  // A bundle is often named by its folder, as the shell completes it.
  const prefix = /([0-9a-f]{64})[\\/]?$/.exec(name)?.[1] ?? name;
  const found = prefix
    ? records.filter(({ summary, bundle }) => summary.id.startsWith(prefix) || bundle?.startsWith(prefix))
    : [];
  const [first] = found;
  if (!first)
    throw new InputError(`No run or bundle has an id that begins with "${name}". List them with patchdesk status.`);
  if (found.length === 1) return first;
  const some = found.slice(0, 3).map(({ summary }) => summary.id);
  throw new InputError(`"${name}" fits ${found.length} runs, such as ${some.join(', ')}. Give more of the id.`);
}
