import { sha256 } from '../../digest.ts';
import { assertKnownFormat, parseAs, parseJson, toText } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { EvidenceError, type Problem, type ProblemCode, toProblem } from '../problems.ts';
import type { FileReport } from '../reports.ts';
import { readByDigest, readFile } from '../sources/read.ts';
import type { Source } from '../sources/source.ts';
import { DISCLOSED, MANIFEST, Manifest, SIGNATURE, type Subject } from './format.ts';

/** What reading a bundle's files has shown so far. Problems name files as the bundle does. */
export interface Inventory {
  files: FileReport[];
  bytes: Map<string, Uint8Array>;
  problems: Problem[];
}

/** How much longer than stated a file may be and still be hashed, so that a mismatch can show both digests. */
const SLACK_BYTES = 1024 * 1024;
const PARALLEL_DOWNLOADS = 8;

const STATES: Partial<Record<ProblemCode, FileReport['state']>> = {
  changed: 'changed',
  'line-ends': 'changed',
  'bad-signature': 'changed',
  missing: 'missing',
  unsigned: 'missing',
  'not-loaded': 'not-loaded',
  unlisted: 'unlisted',
};

export function accept(inventory: Inventory, name: string, digest: string | null, bytes: Uint8Array): void {
  inventory.files.push({ name, state: 'verified', expected: digest, found: digest, size: bytes.length });
  inventory.bytes.set(name, bytes);
}

export function refuse(inventory: Inventory, problem: Problem, expected: string | null = null): void {
  const state = STATES[problem.code] ?? 'refused';
  inventory.files.push({ name: problem.file, state, expected, found: problem.found ?? null, size: null });
  inventory.problems.push(problem);
}

/** Reads the manifest. With no id to hold it to, its own digest is the id. */
export async function readManifest(
  source: Source,
  id: string | null,
  inventory: Inventory,
): Promise<{ manifest: Manifest; bundle: string } | null> {
  try {
    const bytes = await (id
      ? readByDigest(source, MANIFEST, id, LIMITS.smallFileBytes)
      : readFile(source, MANIFEST, LIMITS.smallFileBytes, (found) => found));
    const manifest = parseManifest(bytes);
    const bundle = id ?? (await sha256(bytes));
    accept(inventory, MANIFEST, bundle, bytes);
    return { manifest, bundle };
  } catch (error) {
    refuse(inventory, toProblem('intact', error), id);
    return null;
  }
}

function parseManifest(bytes: Uint8Array): Manifest {
  const value = parseJson(toText(bytes, MANIFEST), MANIFEST);
  assertKnownFormat((value as { predicate?: { format?: unknown } } | null)?.predicate?.format, MANIFEST);
  const manifest = parseAs(Manifest, value, MANIFEST);
  const names = [MANIFEST, SIGNATURE, DISCLOSED, ...manifest.subject.map(({ name }) => name.toLowerCase())];
  if (new Set(names).size < names.length) {
    throw new EvidenceError('malformed', MANIFEST, 'It lists a name twice, or a name that is reserved.');
  }
  const sizes = manifest.subject.map(({ annotations }) => annotations.size);
  if (Math.max(...sizes) > LIMITS.fileBytes || sizes.reduce((sum, size) => sum + size, 0) > LIMITS.bundleBytes) {
    const limits = `${LIMITS.fileBytes} bytes a file and ${LIMITS.bundleBytes} a bundle`;
    throw new EvidenceError('too-large', MANIFEST, `It lists more than the limits of ${limits}.`);
  }
  return manifest;
}

export async function readSubjects(source: Source, subjects: Subject[], inventory: Inventory): Promise<void> {
  const step = source.isRemote ? PARALLEL_DOWNLOADS : 1;
  for (let at = 0; at < subjects.length; at += step) {
    const batch = subjects.slice(at, at + step);
    const results = await Promise.all(batch.map((subject) => readSubject(source, subject)));
    for (const [place, { name, digest }] of batch.entries()) {
      const result = results[place];
      if (result && 'code' in result) refuse(inventory, result, digest.sha256);
      else if (result) accept(inventory, name, digest.sha256, result);
    }
  }
}

async function readSubject(source: Source, { name, digest, annotations }: Subject): Promise<Uint8Array | Problem> {
  try {
    const bytes = await readByDigest(source, name, digest.sha256, annotations.size + SLACK_BYTES);
    if (bytes.length === annotations.size) return bytes;
    throw new EvidenceError(
      'malformed',
      name,
      `The manifest states its size as ${annotations.size}, not ${bytes.length}.`,
    );
  } catch (error) {
    return toProblem('intact', error);
  }
}

export function findUnlisted(present: string[], manifest: Manifest, inventory: Inventory): void {
  const known = new Set([MANIFEST, SIGNATURE, DISCLOSED, ...manifest.subject.map(({ name }) => name)]);
  for (const file of present.filter((name) => !known.has(name)).slice(0, LIMITS.bundleFiles)) {
    refuse(inventory, { question: 'intact', code: 'unlisted', file, detail: 'The manifest does not list it.' });
  }
}
