import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../../shared/collections.ts';
import {
  byFinish,
  type ChangeEntry,
  type Entry,
  hasFiles,
  type RunEntry,
} from '../../../shared/evidence/index/format.ts';
import type { EvidenceIndex } from '../../../shared/evidence/index/open.ts';
import type { Signer } from '../../../shared/evidence/signature.ts';
import type { Task } from '../../../shared/formats/task.ts';
import { InputError } from '../system/errors.ts';
import { startProgress } from '../system/events.ts';
import type { Workspace } from '../system/workspace.ts';
import {
  findSecret,
  planEntries,
  prepareChange,
  prepareRun,
  type RunContext,
  reportEntries,
  validationEntries,
} from './append/entries.ts';
import { readVerifiedIndex, type Transaction, transact } from './append/transaction.ts';
import { disposableSigner, hasKey, loadSigner } from './keys.ts';
import { type Outbox, openOutbox, type StoredChange, type StoredRun } from './outbox.ts';
import { maskPlan, privateContractsOf } from './private.ts';
import { Scanner } from './sanitize/scanner.ts';
import { type Sealing, sealingOf, type TaskVersion } from './sealing.ts';
import { confirmIncluded, untrackedOf } from './uncommitted.ts';

export interface PublishOptions {
  seal?: boolean;
  dryRun?: boolean;
  /** Records of uncommitted work to publish too, by the beginnings of their ids. */
  include?: string[];
  /** In place of the operator's own key. */
  signer?: Signer;
}

export interface Publication {
  /** What was appended to the index, or would be. */
  entries: Entry[];
  warnings: string[];
  /** The records of uncommitted work that stay private. The index says nothing of them. */
  kept: string[];
  /** `null` when no key was needed, or a dry run found none. */
  signer: string | null;
  /** The name of each chain's head, afterwards. */
  heads: string[];
}

type Stage = Pick<Transaction, 'stageBundle' | 'stageFile'>;

type Choices = { seal?: boolean; included: ReadonlySet<string> };
type Context = RunContext & {
  keeps(stored: StoredRun | StoredChange): Promise<boolean>;
  privateIn(campaign: string): ReadonlySet<string>;
};

const NOWHERE: Stage = { stageBundle() {}, stageFile() {} };

/** Puts all that the outbox holds and the index lacks into the evidence folder. Only uncommitted work is a matter of choice. */
export async function publish(workspace: Workspace, options: PublishOptions = {}): Promise<Publication> {
  const outbox = openOutbox(workspace);
  const hasWork = [join(workspace.state, 'outbox'), join(workspace.evidence, 'index')].some((path) => existsSync(path));
  const choices = {
    seal: options.seal,
    included: await confirmIncluded(workspace, options.include ?? [], options.dryRun),
  };
  if (!hasWork) return { entries: [], warnings: [], kept: [], signer: null, heads: [] };
  if (options.dryRun) {
    const index = await readVerifiedIndex(workspace.evidence);
    const signer = options.signer ?? (hasKey() ? loadSigner() : null);
    const gathered = await gather(outbox, index, NOWHERE, signer ?? disposableSigner(), choices);
    return { ...gathered, signer: signer?.fingerprint ?? null, heads: index.names.newest };
  }
  const signer = options.signer ?? loadSigner();
  return transact(workspace, async (transaction) => {
    const gathered = await gather(outbox, transaction.index, transaction, signer, choices);
    if (gathered.entries.length > 0) await transaction.commit(gathered.entries, signer);
    return { ...gathered, signer: signer.fingerprint, heads: transaction.heads };
  });
}

async function gather(
  outbox: Outbox,
  index: EvidenceIndex,
  stage: Stage,
  signer: Signer,
  { seal = false, included }: Choices,
): Promise<Pick<Publication, 'entries' | 'warnings' | 'kept'>> {
  const at = new Date().toISOString();
  const scanner = new Scanner();
  const sealing = sealingOf(index);
  const isSealed = (version: TaskVersion): boolean => seal || sealing.staysSealed(version);
  const warnings = new Set<string>();
  const kept = new Set<string>();
  const keeps: Context['keeps'] = async (stored) => {
    const { id } = stored.summary;
    if (!included.has(id) && (await untrackedOf(outbox, stored))) kept.add(id);
    return kept.has(id);
  };
  const context = { outbox, scanner, signer, at, isSealed, keeps, privateIn: privateContractsOf(outbox) };

  // Runs are listed before plans are, so a campaign that starts meanwhile cannot show a run without its plan.
  const runs = await stageRuns(index, stage, context, (task) => {
    for (const warning of sealWarnings(task, seal, sealing)) warnings.add(warning);
  });
  const changes = await stageChanges(index, stage, context, seal);
  const plans = await newPlans(index, runs, kept, context);
  const validations = await validationEntries(outbox, index, at, (validation, isListed) => {
    if (validation.private || isListed) return 'skip';
    return isSealed(validation) ? 'withhold' : 'show';
  });
  const bundles = new Set([...runs, ...changes].map(({ bundle }) => bundle));
  const hasBundle = (bundle: string): boolean => bundles.has(bundle) || index.getRecord(bundle) !== undefined;
  const records = [...validations.entries, ...reportEntries(outbox, index, hasBundle, at)];

  const secret = findSecret({ ...Object.fromEntries(validations.files), 'a report': JSON.stringify(records) }, scanner);
  if (secret)
    throw new InputError(`Nothing was published: there is ${secret}. Remove its file from .patchdesk/outbox.`);
  for (const [path, text] of validations.files) stage.stageFile(path, text);
  // Runs go last, so that the newest segment, which a reader loads first, has runs to show.
  return { entries: [...plans, ...records, ...changes, ...runs], warnings: [...warnings], kept: [...kept] };
}

async function stageRuns(
  index: EvidenceIndex,
  stage: Stage,
  context: Context,
  onSealed: (task: Task) => void,
): Promise<RunEntry[]> {
  const ids = context.outbox.runs.names().filter((id) => !index.runs.has(id));
  const progress = startProgress('Publishing', ids.length);
  const entries: RunEntry[] = [];
  for (const id of ids) {
    const stored = context.outbox.runs.read(id);
    progress.advance();
    if (await context.keeps(stored)) continue;
    const isPrivate = stored.private || context.privateIn(stored.summary.campaign).has(stored.summary.contract);
    const { entry, bundle } = await prepareRun({ ...stored, private: isPrivate }, context);
    if (bundle) stage.stageBundle(bundle.id, bundle.files);
    if (bundle && entry.state === 'sealed') onSealed(bundle.run.task);
    entries.push(entry);
  }
  progress.finish();
  return entries.sort(byFinish);
}

async function stageChanges(
  index: EvidenceIndex,
  stage: Stage,
  context: Context,
  seal: boolean,
): Promise<ChangeEntry[]> {
  const { changes } = context.outbox;
  const entries: ChangeEntry[] = [];
  for (const id of changes.names().filter((each) => !index.changes.has(each))) {
    const stored = changes.read(id);
    if (await context.keeps(stored)) continue;
    const { entry, bundle } = await prepareChange(stored, context, seal);
    if (bundle) stage.stageBundle(bundle.id, bundle.files);
    entries.push(entry);
  }
  return entries.sort(byFinish);
}

async function newPlans(
  index: EvidenceIndex,
  runs: RunEntry[],
  kept: ReadonlySet<string>,
  { outbox, scanner, at, privateIn }: Context,
): Promise<Entry[]> {
  const finished = new Set(runs.map(({ summary }) => summary.id));
  const byCampaign = groupBy(runs, ({ summary }) => summary.campaign);
  const stored = outbox.plans
    .names()
    .filter((id) => !index.plans.has(id))
    .map((id) => outbox.plans.read(id))
    .filter(({ plan }) => !plan.runs.some(({ id }) => kept.has(id)))
    .sort((a, b) => a.plan.createdAt.localeCompare(b.plan.createdAt));
  const entries: Entry[] = [];
  for (const { plan } of stored) {
    const own: RunEntry[] = byCampaign.get(plan.id) ?? [];
    const seen = own.flatMap(({ state, summary }) => (state === 'private' ? summary.contract : []));
    const withFiles = own.filter(hasFiles).map(({ summary }) => summary);
    const masked = await maskPlan(plan, new Set([...privateIn(plan.id), ...seen]), withFiles);
    const shown = scanner.findCertain(JSON.stringify(masked), '') ? scanner.redactCertain(masked) : masked;
    entries.push(...planEntries(shown, (id) => finished.has(id) || index.runs.has(id), at));
  }
  return entries;
}

function sealWarnings({ id, contract, hidden }: Task, wasAsked: boolean, { isOpen }: Sealing): string[] {
  if (!wasAsked) return [`Runs of ${id} stay sealed, as earlier ones are. Open them with patchdesk disclose.`];
  if (!hidden?.checks.length) return [];
  if (isOpen(contract)) return [`The hidden checks of ${id} are already public in this folder, in other runs.`];
  if (hidden.salt) return [];
  return [
    `${id} has no salt, so simple hidden checks can be guessed from its contract. Set salt in task.toml for later runs.`,
  ];
}
