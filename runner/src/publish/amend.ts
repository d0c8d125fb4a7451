import { DISCLOSED, DISCLOSED_TEXT, HIDDEN } from '../../../shared/evidence/bundle/format.ts';
import { signBundle } from '../../../shared/evidence/bundle/pack.ts';
import {
  type Entry,
  type Listed,
  nameOf,
  type RecordEntry,
  type RunState,
} from '../../../shared/evidence/index/format.ts';
import type { Signer } from '../../../shared/evidence/signature.ts';
import { InputError } from '../system/errors.ts';
import type { Workspace } from '../system/workspace.ts';
import { findSecret, validationEntries } from './append/entries.ts';
import { transact } from './append/transaction.ts';
import { type CatalogRecord, openCatalog } from './catalog.ts';
import { loadSigner } from './keys.ts';
import { type Outbox, openOutbox } from './outbox.ts';
import { verifyFiles } from './packed.ts';
import { Scanner } from './sanitize/scanner.ts';

interface Amended {
  id: string;
  bundle: string | null;
  state: RunState;
  /** False for one that had this state already. */
  changed: boolean;
}

/** The runs and gated changes that were named, in their new state. */
export interface Amendment {
  runs: (Amended & { task: string })[];
  changes: (Amended & { repository: string })[];
  warnings: string[];
  heads: string[];
}

function restate({ signer: _signer, ...listed }: Listed, state: RunState, reason?: string): RecordEntry {
  const entry = { ...listed, at: new Date().toISOString(), state, reason };
  return entry.kind === 'run' ? { ...entry, again: true } : entry;
}

/** `stateOf` gives the new state of a record. */
function describe(
  records: CatalogRecord[],
  stateOf: (record: CatalogRecord) => RunState,
): Pick<Amendment, 'runs' | 'changes'> {
  const amended = (record: CatalogRecord): Amended => {
    const state = stateOf(record);
    return { id: record.summary.id, bundle: record.bundle, state, changed: state !== record.state };
  };
  return {
    runs: records.flatMap((each) => (each.kind === 'run' ? { ...amended(each), task: each.summary.task } : [])),
    changes: records.flatMap((each) =>
      each.kind === 'change' ? { ...amended(each), repository: each.summary.repository } : [],
    ),
  };
}

/** Adds the hidden files of sealed runs and changes, and the surviving mutants of their tasks. No bundle's id changes. */
export async function disclose(workspace: Workspace, names: string[] | 'all', key?: Signer): Promise<Amendment> {
  const catalog = await openCatalog(workspace);
  const named =
    names === 'all'
      ? [...catalog.runs, ...catalog.changes].filter(({ state }) => state === 'sealed')
      : [...new Set(names.map(catalog.find))];
  const other = named.find(({ state }) => !['sealed', 'disclosed', 'published'].includes(state));
  if (other) throw new InputError(`${nameOf(other)} is ${other.state}, not sealed, so there is nothing to disclose.`);
  if (named.length === 0) return { runs: [], changes: [], warnings: [], heads: [] };
  const signer = key ?? loadSigner();
  const outbox = openOutbox(workspace);
  return transact(workspace, async (transaction) => {
    const { index } = transaction;
    const sealed = named
      .flatMap(({ summary }) => index.getRecord(summary.id) ?? [])
      .filter(({ state }) => state === 'sealed');
    const scanner = new Scanner();
    for (const run of sealed) {
      transaction.stageFile(`${run.bundle}/${HIDDEN}`, await readHidden(outbox, run, signer, scanner));
      transaction.stageFile(`${run.bundle}/${DISCLOSED}`, DISCLOSED_TEXT);
    }
    const contracts = new Set(sealed.flatMap((each) => (each.kind === 'run' ? each.summary.contract : [])));
    const validations = await validationEntries(outbox, index, new Date().toISOString(), ({ contract }, isListed) =>
      isListed && contracts.has(contract) ? 'show' : 'skip',
    );
    for (const [path, text] of validations.files) transaction.stageFile(path, text);
    const entries: Entry[] = [...validations.entries, ...sealed.map((run) => restate(run, 'disclosed'))];
    if (entries.length > 0) await transaction.commit(entries, signer);
    const exposed = [...index.runs.values()].filter(
      (run) => run.state === 'sealed' && contracts.has(run.summary.contract),
    );
    return {
      ...describe(named, ({ summary, state }) => index.getRecord(summary.id)?.state ?? state),
      warnings: [...new Set(exposed.map(({ summary }) => summary.task))].map(
        (task) => `Other runs of ${task} are still sealed, and share the checks that are now public.`,
      ),
      heads: transaction.heads,
    };
  });
}

async function readHidden(outbox: Outbox, listed: Listed, signer: Signer, scanner: Scanner): Promise<string> {
  const { summary, bundle } = listed;
  if (!outbox.has(summary.id)) {
    throw new InputError(
      `The hidden file of ${listed.kind} ${summary.id} is not here. Disclose it from the folder where it was run.`,
    );
  }
  const packed = outbox.readBundle(summary.id);
  const [problem] = (await verifyFiles(bundle ?? '', signBundle(packed, signer))).problems;
  if (problem)
    throw outbox
      .shelfOf(summary.id)
      .damaged(summary.id, `It is not the bundle that was sealed. ${problem.file}: ${problem.detail}`);
  const hidden = packed.files[HIDDEN] ?? '';
  const secret = findSecret({ [HIDDEN]: hidden }, scanner);
  if (secret) throw new InputError(`${nameOf(listed)} was not disclosed: there is ${secret}. Leave it sealed.`);
  return hidden;
}

/** Removes the files of runs and changes. Their outcomes stay in the index, with the reason. */
export async function retract(workspace: Workspace, names: string[], why: string, key?: Signer): Promise<Amendment> {
  const catalog = await openCatalog(workspace);
  const named = [...new Set(names.map(catalog.find))];
  const other = named.find(({ state }) => state === 'private' || state === 'held-back');
  if (other) throw new InputError(`${nameOf(other)} is ${other.state}, so it has no published files to take down.`);
  const reason = new Scanner().redact(why);
  const signer = key ?? loadSigner();
  const outbox = openOutbox(workspace);
  return transact(workspace, async (transaction) => {
    const listed = named.flatMap(({ summary }) => transaction.index.getRecord(summary.id) ?? []);
    const entries = listed.filter(({ state }) => state !== 'retracted').map((run) => restate(run, 'retracted', reason));
    if (entries.length > 0) await transaction.commit(entries, signer);
    for (const { summary } of named) outbox.retractions.add(summary.id, { reason });
    const warnings = [
      ...(entries.length > 0 ? ['Copies that were deployed, cloned or committed still hold the files.'] : []),
      ...(listed.length < named.length
        ? ['The next publish lists the outcome of a run that was not yet published.']
        : []),
    ];
    return { ...describe(named, () => 'retracted'), warnings, heads: transaction.heads };
  });
}
