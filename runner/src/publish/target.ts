import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { MANIFEST, toBundleId } from '../../../shared/evidence/bundle/format.ts';
import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import { HEADS_LIST, hasFiles, type Listed, nameOf } from '../../../shared/evidence/index/format.ts';
import { type EvidenceIndex, openIndex } from '../../../shared/evidence/index/open.ts';
import { LIMITS } from '../../../shared/evidence/limits.ts';
import { locate } from '../../../shared/evidence/locate.ts';
import { EvidenceError, isFinding, type Problem } from '../../../shared/evidence/problems.ts';
import type { BundleReport } from '../../../shared/evidence/reports.ts';
import { type Source, subSource } from '../../../shared/evidence/sources/source.ts';
import { download, urlSource } from '../../../shared/evidence/sources/url.ts';
import { unlistedBundle } from '../../../shared/evidence/strays.ts';
import { InputError, StoppedError } from '../system/errors.ts';
import { folderSource } from './folder.ts';

/** What a path or URL turned out to hold. A bundle's `problems` are those of the index that was asked about it. */
export type Target =
  | { kind: 'index'; source: Source }
  | {
      kind: 'bundle';
      source: Source;
      bundle: string | null;
      listed?: Listed;
      index?: EvidenceIndex;
      problems?: Problem[];
    };

const ACCEPTED = 'Give an evidence folder, a site, a bundle folder, a bundle zip, or the URL of a site or run.';

export async function openTarget(place: string): Promise<Target> {
  try {
    const target = await (/^https?:\/\//i.test(place) ? openUrl(place) : openPath(place));
    if (target) return target;
  } catch (error) {
    throw error instanceof EvidenceError ? new InputError(error.message) : error;
  }
  throw new InputError(`${place}: there is no patchdesk evidence here. ${ACCEPTED}`);
}

export async function verifyTargetBundle(
  { source, bundle, listed, index, problems = [] }: Extract<Target, { kind: 'bundle' }>,
  pinned?: readonly string[],
): Promise<BundleReport> {
  const report = await verifyBundle(source, bundle, { folder: '', listed, index, pinned });
  if (problems.length === 0) return report;
  const complete = problems.some(isFinding) ? 'no' : 'unknown';
  return { ...report, answers: { ...report.answers, complete }, problems: [...report.problems, ...problems] };
}

/** The report of each run and change that has files. Use a report's record only when it has no problems. */
export async function* verifiedRuns(target: Target): AsyncGenerator<BundleReport> {
  if (target.kind === 'bundle') return yield await verifyTargetBundle(target);
  const index = await (await openIndex(target.source)).loadAll();
  const [problem] = index.problems;
  if (problem) throw new InputError(`${problem.file}: ${problem.detail} Run patchdesk verify for the whole picture.`);
  for (const listed of index.records().reverse()) {
    if (hasFiles(listed)) yield await verifyBundle(target.source, listed.bundle, { listed, index });
  }
}

async function openPath(place: string): Promise<Target | null> {
  const path = resolve(place);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new InputError(`${place}: there is no such file or folder. ${ACCEPTED}`);
  if (stats.isDirectory()) return openFolder(path);
  if (basename(path) === MANIFEST) return openFolder(dirname(path));
  if (!stats.isFile()) return null;
  if (stats.size > LIMITS.zipBytes)
    throw new InputError(`${place}: It is larger than the limit of ${LIMITS.zipBytes} bytes.`);
  return openArchive(readFileSync(path), place);
}

async function openFolder(path: string): Promise<Target | null> {
  const found = await locate(folderSource(path), basename(path));
  if (found?.kind !== 'bundle' || found.bundle !== basename(path)) return found;
  // A bundle verifies alone. Where its index lies beside it, that can answer the fifth question too.
  const index = await openIndex(folderSource(dirname(path)));
  const listed = await index.findRecord(found.bundle);
  return listed && hasFiles(listed) ? { ...found, listed, index } : found;
}

/** A zip, or a single-file site, which carries one in base64. */
async function openArchive(bytes: Uint8Array, name: string): Promise<Target | null> {
  const { zipSource } = await import('../../../shared/evidence/sources/zip.ts');
  const { unwrapSingleFile } = await import('../../../shared/evidence/sources/single-file.ts');
  return locate(await zipSource(unwrapSingleFile(bytes, name), name));
}

async function openUrl(place: string): Promise<Target | null> {
  if (!URL.canParse(place)) throw new InputError(`${place} is not a URL. ${ACCEPTED}`);
  const url = new URL(place);
  if (url.username || url.password)
    throw new InputError('The URL holds credentials. Download the evidence, and give its path.');
  if (url.pathname.endsWith('.zip')) {
    const reading = await download(url, { limit: LIMITS.zipBytes });
    if (reading.kind === 'found') return openArchive(reading.bytes, place);
    if (reading.kind === 'missing') return null;
    throw new (reading.code === 'not-loaded' ? StoppedError : InputError)(`${place}: ${reading.detail}`);
  }
  const run = /^#\/(?:run|change)s?\/([a-z0-9-]+)/.exec(url.hash)?.[1];
  url.pathname = url.pathname.replace(/\/(index\.html|manifest\.json)$/, '/');
  const bundle = toBundleId(basename(url.pathname));
  if (bundle) return { kind: 'bundle', source: urlSource(url), bundle };
  const source = await findEvidence(urlSource(url), place);
  return source && (run ? openListedRun(source, run) : { kind: 'index', source });
}

async function findEvidence(site: Source, place: string): Promise<Source | null> {
  let failure: string | undefined;
  for (const source of [subSource(site, 'evidence'), site]) {
    const reading = await source.read(HEADS_LIST, { limit: LIMITS.smallFileBytes });
    if (reading.kind === 'missing') continue;
    if (reading.kind === 'found' || reading.code !== 'not-loaded') return source;
    failure ??= reading.detail;
  }
  if (failure) throw new StoppedError(`${place}: ${HEADS_LIST}: ${failure}`);
  return null;
}

async function openListedRun(evidence: Source, id: string): Promise<Target> {
  const index = await openIndex(evidence);
  const listed = await index.findRecord(id);
  if (listed && !hasFiles(listed))
    throw new InputError(`${nameOf(listed)} is ${listed.state}, so it has no files. ${listed.reason}`);
  const bundle = listed?.bundle ?? toBundleId(id);
  if (!bundle) throw new InputError(`The site lists no run or change ${id}.`);
  const problems = [...index.problems, ...(!listed && index.isWhole ? [unlistedBundle(bundle)] : [])];
  return { kind: 'bundle', source: subSource(evidence, bundle), bundle, listed, index, problems };
}
