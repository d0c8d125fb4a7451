import * as z from 'zod/mini';
import { digestOf } from '../../digest.ts';
import type { Files } from '../../formats/common.ts';
import type { Execution } from '../../formats/result.ts';
import type { Attempt, Run } from '../../formats/run.ts';
import { readJson, toText } from '../json.ts';
import { EvidenceError } from '../problems.ts';
import {
  type Binds,
  HIDDEN,
  HiddenFile,
  MANIFEST,
  type Manifest,
  RUN,
  RunFile,
  type StoredAttempt,
  TASK,
  TaskFile,
} from './format.ts';

/** A run as read from its files, with the stored parts that the record in memory has no place for. */
export interface Unpacked {
  run: Run;
  stored: RunFile;
  hidden: HiddenFile | undefined;
  /** The digest of the terms, computed here. */
  contract: string;
  /** The digests that each attempt's transcript states. */
  binds: (Binds | undefined)[];
}

const SourceText = z.string();
const TASK_CACHE = { entries: 500, bytesEach: 128 * 1024 };

/** Many runs share a task, whose file is then the same byte for byte. */
const tasksByDigest = new Map<string, { task: TaskFile; contract: string }>();

/** Reads a run out of files that have already verified against the manifest. Withheld parts stay absent. */
export async function unpackRun(manifest: Manifest, files: Map<string, Uint8Array>): Promise<Unpacked> {
  const { task, contract } = await readTask(manifest, files);
  const stored = readJson(RunFile, requireFile(files, RUN), RUN);
  const hiddenBytes = files.get(HIDDEN);
  const hidden = hiddenBytes && readJson(HiddenFile, hiddenBytes, HIDDEN);
  const executions = new Map(hidden?.executions.map((each) => [each.attempt, each]));
  const exchanges = new Map(hidden?.exchanges.map((each) => [each.attempt, each.exchange]));
  const used = new Set<string>();
  const binds: Unpacked['binds'] = [];

  const toAttempt = ({ exchange: shown, proposal, execution, ...facts }: StoredAttempt): Attempt => {
    const attempt: Attempt = {
      ...facts,
      proposal: proposal && { ...proposal, files: readSources(proposal.files, files, used) },
      execution: joinExecution(execution, executions.get(facts.number)),
    };
    const found = shown ?? exchanges.get(facts.number);
    binds.push(found?.binds);
    if (!found) return attempt;
    const { binds: _binds, ...exchange } = found;
    return { ...attempt, exchange };
  };
  const { format: _run, contract: _contract, ...facts } = stored;
  const { format: _task, ...publicTask } = task;
  const run: Run = {
    ...facts,
    task: hidden ? { ...publicTask, hidden: hidden.task } : publicTask,
    start: joinExecution(stored.start, executions.get(0)),
    attempts: stored.attempts.map(toAttempt),
  };
  return { run, stored, hidden, contract, binds };
}

export function requireFile(files: Map<string, Uint8Array>, name: string): Uint8Array {
  const bytes = files.get(name);
  if (bytes) return bytes;
  throw new EvidenceError('malformed', MANIFEST, `It does not list ${name}, which its record needs.`);
}

async function readTask(
  manifest: Manifest,
  files: Map<string, Uint8Array>,
): Promise<{ task: TaskFile; contract: string }> {
  const bytes = requireFile(files, TASK);
  const digest = manifest.subject.find(({ name }) => name === TASK)?.digest.sha256 ?? '';
  const cached = tasksByDigest.get(digest);
  if (cached) return cached;
  const task = readJson(TaskFile, bytes, TASK);
  const read = { task, contract: await digestOf(task.terms) };
  if (tasksByDigest.size >= TASK_CACHE.entries) tasksByDigest.clear();
  if (bytes.length <= TASK_CACHE.bytesEach) tasksByDigest.set(digest, read);
  return read;
}

/** Each file may be used for one path of one attempt. Otherwise a small bundle could expand into a huge record. */
function readSources(names: Files, files: Map<string, Uint8Array>, used: Set<string>): Files {
  const sources: Files = {};
  for (const [path, name] of Object.entries(names)) {
    if (used.has(name) || !name.startsWith('attempt-')) {
      throw new EvidenceError('malformed', RUN, `${name} cannot hold the text of ${path}.`);
    }
    used.add(name);
    const bytes = requireFile(files, name);
    sources[path] = name.endsWith('.json') ? readJson(SourceText, bytes, name) : toText(bytes, name);
  }
  return sources;
}

function joinExecution(
  shown: Execution | null,
  hidden: HiddenFile['executions'][number] | undefined,
): Execution | null {
  if (!shown || !hidden) return shown;
  const byId = new Map(hidden.results.map((result) => [result.id, result]));
  const results = shown.results.map((result) => ({ ...result, ...byId.get(result.id) }));
  return {
    ...shown,
    results,
    ...(shown.suite && {
      suite: { ...shown.suite, tries: hidden.tries, ...(hidden.analysis && { analysis: hidden.analysis }) },
    }),
  };
}
