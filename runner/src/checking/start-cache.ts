import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { canonicalJson } from '../../../shared/digest.ts';
import type { Runtime } from '../../../shared/formats/observation.ts';
import { Execution } from '../../../shared/formats/result.ts';
import { knownChecks, type Task } from '../../../shared/formats/task.ts';
import { wasRun } from '../../../shared/judge/outcome.ts';
import { callsOf, type Sandbox } from '../sandbox/sandbox.ts';
import { isPrivate, writeAtomically } from '../system/atomic.ts';
import { cacheFolder, VERSION } from '../system/installation.ts';
import { executeStart } from './start.ts';

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;
/** A queue's workers and a remote service's images can change while the runtime reads the same. */
const CACHED_SANDBOXES: Runtime['sandbox'][] = ['docker', 'wasm'];

const prunedFolders = new Set<string>();

/** The checks on a task's starting code. If this user has run them on this runtime before, `cachedAt` says when. */
export async function cachedStart(task: Task, sandbox: Sandbox): Promise<Execution> {
  const runtime = await callsOf(sandbox).prepare(task.terms.image);
  const checks = knownChecks(task);
  const isCached =
    process.env.PATCHDESK_CACHE !== 'off' &&
    !task.terms.suite &&
    CACHED_SANDBOXES.includes(runtime.sandbox) &&
    !checks.some(({ clock }) => clock === 'real');
  if (!isCached) return executeStart(task, sandbox);
  const folder = join(cacheFolder(), 'starts');
  const key = hash('sha256', canonicalJson([VERSION, task.contract, checks.length, runtime]));
  const path = join(folder, `${key}.json`);
  const kept = readEntry(folder, path);
  if (kept) return kept;
  const start = await executeStart(task, sandbox);
  if (start.results.filter(wasRun).every(({ status }) => status !== 'inconclusive')) writeEntry(folder, path, start);
  return start;
}

/** Returns nothing for an entry that is missing, damaged, old or open to other users. */
function readEntry(folder: string, path: string): Execution | undefined {
  try {
    if (!isPrivate(statSync(folder))) return undefined;
    const entry = Execution.parse(JSON.parse(readFileSync(path, 'utf8')));
    return Date.now() - Date.parse(entry.cachedAt ?? '') < KEPT_MS ? entry : undefined;
  } catch {
    return undefined;
  }
}

function writeEntry(folder: string, path: string, start: Execution): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeAtomically(path, JSON.stringify({ ...start, cachedAt: new Date().toISOString() }));
    if (!prunedFolders.has(folder)) prune(folder);
  } catch {
    // Without the entry, the next command only runs these checks again.
  }
}

function prune(folder: string): void {
  prunedFolders.add(folder);
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    if (Date.now() - statSync(path).mtimeMs > KEPT_MS) rmSync(path, { force: true });
  }
}
