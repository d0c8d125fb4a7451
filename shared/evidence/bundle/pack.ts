import { digestOf, sha256, utf8 } from '../../digest.ts';
import type { Execution } from '../../formats/result.ts';
import type { Attempt, Run } from '../../formats/run.ts';
import { LATEST_FORMAT } from '../../formats/version.ts';
import { formatJson, formatWithholdable } from '../json.ts';
import { type Signer, toEnvelope } from '../signature.ts';
import {
  type Binds,
  formatSums,
  HIDDEN,
  type HiddenFile,
  MANIFEST,
  MANIFEST_TYPE,
  type Manifest,
  RUN,
  RUN_TYPE,
  type RunFile,
  SEAL_TYPE,
  SIGNATURE,
  STATEMENT_TYPE,
  type StoredAttempt,
  SUMS,
  type Subject,
  TASK,
} from './format.ts';

/** A bundle before it is signed: its id, and the text of each file by name. */
export interface Packed {
  bundle: string;
  files: Record<string, string>;
}

type HiddenParts = Pick<HiddenFile, 'executions' | 'exchanges'>;

/** Converts a run to its files. All that reveals a hidden check goes to one of them, whether or not it is sealed. */
export async function packRun(run: Run): Promise<Packed> {
  const { task, start, attempts, events, ...facts } = run;
  const { hidden: hiddenChecks, ...publicTask } = task;
  if (!hiddenChecks) throw new Error(`Run ${run.id} was read from sealed evidence, so it cannot make a bundle.`);
  const hiddenIds = new Set(hiddenChecks.checks.map(({ id }) => id));
  const hidden: HiddenParts = { executions: [], exchanges: [] };
  const sources: Record<string, string> = {};
  const stored: RunFile = {
    format: LATEST_FORMAT,
    ...facts,
    task: task.id,
    contract: task.contract,
    start: splitExecution(0, start, hiddenIds, hidden),
    attempts: [],
    events,
  };
  for (const attempt of attempts) {
    const exchange = attempt.exchange && { ...attempt.exchange, binds: await toBinds(task.contract, attempt) };
    const isHidden = exchange && attempt.kind === 'correction';
    if (isHidden) hidden.exchanges.push({ attempt: attempt.number, exchange });
    stored.attempts.push({
      ...attempt,
      exchange: isHidden ? undefined : exchange,
      proposal: storeProposal(attempt, sources),
      execution: splitExecution(attempt.number, attempt.execution, hiddenIds, hidden),
    });
  }
  return addManifest(
    { predicateType: RUN_TYPE, predicate: { format: LATEST_FORMAT, run: run.id, contract: task.contract } },
    {
      [TASK]: formatJson({ format: LATEST_FORMAT, ...publicTask }),
      [RUN]: formatJson(stored),
      ...sources,
      [HIDDEN]: formatWithholdable({ run: run.id, task: hiddenChecks, ...hidden }),
    },
  );
}

export async function toBinds(contract: string, { exchange, proposal }: Attempt): Promise<Binds> {
  const digest = async (text: string | null | undefined): Promise<string | null> =>
    typeof text === 'string' ? sha256(text) : null;
  return {
    contract,
    request: await digest(exchange?.request),
    reply: await digest(exchange?.reply),
    ...(exchange?.trajectory && { trajectory: await digestOf(exchange.trajectory) }),
    proposal: proposal && (await digestOf(proposal.files)),
  };
}

function splitExecution(
  attempt: number,
  execution: Execution | null,
  hiddenIds: Set<string>,
  hidden: HiddenParts,
): Execution | null {
  if (!execution) return null;
  const withheld = execution.results.flatMap(
    ({ id, status: _status, reason: _reason, fingerprint, observation, ...rest }) =>
      hiddenIds.has(id) && observation ? [{ id, fingerprint, observation, ...rest }] : [],
  );
  const { candidate, suite } = execution;
  hidden.executions.push({ attempt, candidate, results: withheld, tries: suite?.tries, analysis: suite?.analysis });
  const results = execution.results.map((result) =>
    hiddenIds.has(result.id) ? { id: result.id, status: result.status, reason: result.reason } : result,
  );
  return { ...execution, results, suite: suite && { ...suite, tries: undefined, analysis: undefined } };
}

function storeProposal({ number, proposal }: Attempt, sources: Record<string, string>): StoredAttempt['proposal'] {
  if (!proposal) return null;
  const files: Record<string, string> = {};
  for (const [path, text] of Object.entries(proposal.files)) {
    // UTF-8 cannot hold half a surrogate pair, and a JSON string can.
    const isPlain = !/\p{Surrogate}/u.test(text);
    // Any other ending could make a host serve a model's text as a page or a script.
    const ending = isPlain ? (path.endsWith('.py') ? '.py' : '.txt') : '.json';
    const stem = `attempt-${number}-${path.replace(/\.py$/, '').replace(/\W/g, '-').slice(-60).toLowerCase()}`;
    let name = stem + ending;
    for (let copy = 2; name in sources; copy++) name = `${stem}.${copy}${ending}`;
    sources[name] = isPlain ? text : formatJson(text);
    files[path] = name;
  }
  return { ...proposal, files };
}

export async function addManifest(
  { predicateType, predicate }: Pick<Manifest, 'predicateType' | 'predicate'>,
  content: Record<string, string>,
): Promise<Packed> {
  const toSubject = async ([name, text]: [string, string]): Promise<Subject> => {
    const bytes = utf8(text);
    return { name, digest: { sha256: await sha256(bytes) }, annotations: { size: bytes.length } };
  };
  const subjects = await Promise.all(Object.entries(content).map(toSubject));
  const sums = formatSums(subjects);
  const manifest = formatJson({
    _type: STATEMENT_TYPE,
    subject: [...subjects, await toSubject([SUMS, sums])],
    predicateType,
    predicate,
  });
  return { bundle: await sha256(manifest), files: { ...content, [SUMS]: sums, [MANIFEST]: manifest } };
}

/** The files of a bundle as they are published. Sealing leaves one out, and signs a note that says so. */
export function signBundle({ bundle, files }: Packed, signer: Signer, isSealed = false): Record<string, string> {
  const envelope = toEnvelope(signer, MANIFEST_TYPE, utf8(files[MANIFEST] ?? ''));
  if (!isSealed) return { ...files, [SIGNATURE]: formatJson(envelope) };
  const seal = toEnvelope(
    signer,
    SEAL_TYPE,
    utf8(JSON.stringify({ format: LATEST_FORMAT, bundle, withheld: [HIDDEN] })),
  );
  const { [HIDDEN]: _withheld, ...shown } = files;
  return { ...shown, [SIGNATURE]: formatJson({ ...envelope, seal }) };
}
