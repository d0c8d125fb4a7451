import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { byFinish, type ChangeEntry, type Entry, type RunEntry } from '../../../shared/evidence/index/format.ts';
import type { EvidenceIndex } from '../../../shared/evidence/index/open.ts';
import type { Signer } from '../../../shared/evidence/signature.ts';
import type { Task } from '../../../shared/formats/task.ts';
import { InputError } from '../system/errors.ts';
import { startProgress } from '../system/events.ts';
import type { Workspace } from '../system/workspace.ts';
import {
  findSecret,
  maskPlan,
  planEntries,
  prepareChange,
  prepareRun,
  type RunContext,
  reportEntries,
  sealingOf,
  validationEntries,
} from './append/entries.ts';
import { readVerifiedIndex, type Transaction, transact } from './append/transaction.ts';
import { disposableSigner, hasKey, loadSigner } from './keys.ts';
import { type Outbox, openOutbox } from './outbox.ts';
import { Scanner } from './sanitize/scanner.ts';

export interface PublishOptions {
  seal?: boolean;
  dryRun?: boolean;
  /** In place of the operator's own key. */
  signer?: Signer;
}

export interface Publication {
  /** What was appended to the index, or would be. */
  entries: Entry[];
  warnings: string[];
  /** `null` when no key was needed, or a dry run found none. */
  signer: string | null;
  /** The name of each chain's head, afterwards. */
  heads: string[];
}

type Stage = Pick<Transaction, 'stageBundle' | 'stageFile'>;

const NOWHERE: Stage = { stageBundle() {}, stageFile() {} };

/** Puts all that the outbox holds and the index lacks into the evidence folder. There is no way to choose among runs. */
export async function publish(workspace: Workspace, options: PublishOptions = {}): Promise<Publication> {
  const outbox = openOutbox(workspace);
  const hasWork = [join(workspace.state, 'outbox'), join(workspace.evidence, 'index')].some((path) => existsSync(path));
  if (!hasWork) return { entries: [], warnings: [], signer: null, heads: [] };
  if (options.dryRun) {
    const index = await readVerifiedIndex(workspace.evidence);
    const signer = options.signer ?? (hasKey() ? loadSigner() : null);
    const gathered = await gather(outbox, index, NOWHERE, signer ?? disposableSigner(), options.seal);
    return { ...gathered, signer: signer?.fingerprint ?? null, heads: index.names.newest };
  }
  const signer = options.signer ?? loadSigner();
  return transact(workspace, async (transaction) => {
    const gathered = await gather(outbox, transaction.index, transaction, signer, options.seal);
    if (gathered.entries.length > 0) await transaction.commit(gathered.entries, signer);
    return { ...gathered, signer: signer.fingerprint, heads: transaction.heads };
  });
}

async function gather(
  outbox: Outbox,
  index: EvidenceIndex,
  stage: Stage,
  signer: Signer,
  seal = false,
): Promise<Pick<Publication, 'entries' | 'warnings'>> {
  const at = new Date().toISOString();
  const scanner = new Scanner();
  const { sealed, open } = sealingOf(index);
  // One open run would give away the checks of every sealed run of its task.
  const isSealed = (contract: string): boolean => seal || sealed.has(contract);
  const warnings = new Set<string>();
  const context = { outbox, scanner, signer, at, isSealed };

  // Runs are listed before plans are, so a campaign that starts meanwhile cannot show a run without its plan.
  const runs = await stageRuns(index, stage, context, (task) => {
    for (const warning of sealWarnings(task, seal, open)) warnings.add(warning);
  });
  const changes = await stageChanges(index, stage, context);
  if (seal && changes.some(({ bundle }) => bundle))
    warnings.add('A gated change has no hidden checks, so --seal withholds nothing of it.');
  const plans = newPlans(outbox, index, runs, scanner, at);
  const validations = await validationEntries(outbox, index, at, (validation, isListed) => {
    if (validation.private || isListed) return 'skip';
    return isSealed(validation.contract) ? 'withhold' : 'show';
  });
  const bundles = new Set([...runs, ...changes].map(({ bundle }) => bundle));
  const hasBundle = (bundle: string): boolean => bundles.has(bundle) || index.getRecord(bundle) !== undefined;
  const records = [...validations.entries, ...reportEntries(outbox, index, hasBundle, at)];

  const secret = findSecret({ ...Object.fromEntries(validations.files), 'a report': JSON.stringify(records) }, scanner);
  if (secret)
    throw new InputError(`Nothing was published: there is ${secret}. Remove its file from .patchdesk/outbox.`);
  for (const [path, text] of validations.files) stage.stageFile(path, text);
  // Runs go last, so that the newest segment, which a reader loads first, has runs to show.
  return { entries: [...plans, ...records, ...changes, ...runs], warnings: [...warnings] };
}

async function stageRuns(
  index: EvidenceIndex,
  stage: Stage,
  context: RunContext,
  onSealed: (task: Task) => void,
): Promise<RunEntry[]> {
  const ids = context.outbox.runs.names().filter((id) => !index.runs.has(id));
  const progress = startProgress('Publishing', ids.length);
  const entries: RunEntry[] = [];
  for (const id of ids) {
    const { entry, bundle } = await prepareRun(context.outbox.runs.read(id), context);
    if (bundle) stage.stageBundle(bundle.id, bundle.files);
    if (bundle && entry.state === 'sealed') onSealed(bundle.run.task);
    entries.push(entry);
    progress.advance();
  }
  progress.finish();
  return entries.sort(byFinish);
}

async function stageChanges(index: EvidenceIndex, stage: Stage, context: RunContext): Promise<ChangeEntry[]> {
  const { changes } = context.outbox;
  const entries: ChangeEntry[] = [];
  for (const id of changes.names().filter((each) => !index.changes.has(each))) {
    const { entry, bundle } = await prepareChange(changes.read(id), context);
    if (bundle) stage.stageBundle(bundle.id, bundle.files);
    entries.push(entry);
  }
  return entries.sort(byFinish);
}

function newPlans(outbox: Outbox, index: EvidenceIndex, runs: RunEntry[], scanner: Scanner, at: string): Entry[] {
  const finished = new Set(runs.map(({ summary }) => summary.id));
  const seenPrivate = runs.filter(({ state }) => state === 'private').map(({ summary }) => summary);
  return outbox.plans
    .names()
    .filter((id) => !index.plans.has(id))
    .map((id) => outbox.plans.read(id))
    .sort((a, b) => a.plan.createdAt.localeCompare(b.plan.createdAt))
    .flatMap(({ plan, privateContracts }) => {
      const seen = seenPrivate.filter(({ campaign }) => campaign === plan.id).map(({ contract }) => contract);
      const masked = maskPlan(plan, new Set([...privateContracts, ...seen]));
      const shown = scanner.findCertain(JSON.stringify(masked), '') ? scanner.redactCertain(masked) : masked;
      return planEntries(shown, (id) => finished.has(id) || index.runs.has(id), at);
    });
}

function sealWarnings({ id, contract, hidden }: Task, wasAsked: boolean, open: Set<string>): string[] {
  if (!wasAsked) return [`Runs of ${id} stay sealed, as earlier ones are. Open them with patchdesk disclose.`];
  if (!hidden?.checks.length) return [];
  if (open.has(contract)) return [`The hidden checks of ${id} are already public in this folder, in other runs.`];
  if (hidden.salt) return [];
  return [
    `${id} has no salt, so simple hidden checks can be guessed from its contract. Set salt in task.toml for later runs.`,
  ];
}
