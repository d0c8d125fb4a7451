import { sha256 } from '../../digest.ts';
import type { Listed } from '../index/format.ts';
import { assertKnownFormat, parseAs, parseJson, toText } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { EvidenceError, type Problem, type ProblemCode, toProblem } from '../problems.ts';
import type { FileReport } from '../reports.ts';
import type { Source } from '../sources/source.ts';
import { readByDigest, readFile } from '../sources/source.ts';
import { DISCLOSED, DISCLOSED_TEXT, HIDDEN, MANIFEST, Manifest, SIGNATURE, type Subject } from './format.ts';

/** One file of a bundle: its bytes if it verified, its problem if it did not, and neither if it is withheld. */
export type CheckedFile = { report: FileReport; bytes?: Uint8Array; problem?: Problem };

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

export function verified(name: string, digest: string | null, bytes: Uint8Array): CheckedFile {
  return { report: { name, state: 'verified', expected: digest, found: digest, size: bytes.length }, bytes };
}

export function refused(problem: Problem, expected: string | null = null): CheckedFile {
  const state = STATES[problem.code] ?? 'refused';
  return { report: { name: problem.file, state, expected, found: problem.found ?? null, size: null }, problem };
}

type ManifestResult = { file: CheckedFile } & ({ manifest: Manifest; bundle: string } | { manifest: null });

/** Reads the manifest. When no id is given, the manifest's own digest is the id. */
export async function readManifest(source: Source, id: string | null): Promise<ManifestResult> {
  try {
    const bytes = await (id
      ? readByDigest(source, MANIFEST, id, LIMITS.smallFileBytes)
      : readFile(source, MANIFEST, LIMITS.smallFileBytes, (found) => found));
    const bundle = id ?? (await sha256(bytes));
    return { manifest: parseManifest(bytes), bundle, file: verified(MANIFEST, bundle, bytes) };
  } catch (error) {
    return { manifest: null, file: refused(toProblem('intact', error), id) };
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

/** Checks every file against the manifest. `sealed` is true when the hidden file is rightly withheld. */
export async function checkIntact(
  source: Source,
  { subject }: Manifest,
  hasSeal: boolean,
  listed?: Listed,
): Promise<{ files: CheckedFile[]; sealed: boolean }> {
  const present = (await source.list?.(''))?.map(({ name }) => name);
  const sealed = await isWithheld(source, present, hasSeal, listed);
  const withheld = subject.filter(({ name }) => sealed && name === HIDDEN);
  const expected = subject.filter((each) => !withheld.includes(each));
  if (listed?.state === 'disclosed' || (await hasDisclosure(source, present, hasSeal && !listed && !sealed))) {
    const digest = { sha256: await sha256(DISCLOSED_TEXT) };
    expected.push({ name: DISCLOSED, digest, annotations: { size: DISCLOSED_TEXT.length } });
  }
  const files: CheckedFile[] = [];
  const step = source.isRemote ? PARALLEL_DOWNLOADS : 1;
  for (let at = 0; at < expected.length; at += step) {
    files.push(...(await Promise.all(expected.slice(at, at + step).map((each) => readSubject(source, each)))));
  }
  for (const { name, digest, annotations } of withheld) {
    files.push({ report: { name, state: 'withheld', expected: digest.sha256, found: null, size: annotations.size } });
  }
  return { files: [...files, ...findUnlisted(present ?? [], subject)], sealed };
}

/** The hidden file may be absent only by a signed statement, and only while nothing says that it was disclosed. */
async function isWithheld(
  source: Source,
  present: string[] | undefined,
  hasSeal: boolean,
  listed?: Listed,
): Promise<boolean> {
  if (listed ? listed.state !== 'sealed' : !hasSeal) return false;
  if (present) return !present.includes(HIDDEN) && !present.includes(DISCLOSED);
  if (listed) return true;
  const results = await Promise.all([HIDDEN, DISCLOSED].map((name) => source.read(name, { limit: 0 })));
  return results.every((each) => each.kind === 'missing' || (each.kind === 'failed' && each.code === 'not-loaded'));
}

/** A host cannot list its folders, so it is asked for the note only where one is `likely`. */
async function hasDisclosure(source: Source, present: string[] | undefined, likely: boolean): Promise<boolean> {
  if (present) return present.includes(DISCLOSED);
  return likely && (await source.read(DISCLOSED, { limit: SLACK_BYTES })).kind === 'found';
}

async function readSubject(source: Source, { name, digest, annotations: { size } }: Subject): Promise<CheckedFile> {
  try {
    const bytes = await readByDigest(source, name, digest.sha256, size + SLACK_BYTES);
    if (bytes.length === size) return verified(name, digest.sha256, bytes);
    throw new EvidenceError('malformed', name, `The manifest states its size as ${size}, not ${bytes.length}.`);
  } catch (error) {
    return refused(toProblem('intact', error), digest.sha256);
  }
}

function findUnlisted(present: string[], subjects: Subject[]): CheckedFile[] {
  const known = new Set([MANIFEST, SIGNATURE, DISCLOSED, ...subjects.map(({ name }) => name)]);
  const unlisted = present.filter((name) => !known.has(name)).slice(0, LIMITS.bundleFiles);
  const detail = 'The manifest does not list it.';
  return unlisted.map((file) => refused({ question: 'intact', code: 'unlisted', file, detail }));
}
