import { sha256 } from '../../digest.ts';
import type { ListedRun } from '../index/format.ts';
import { type Answers, attempt, toAnswers } from '../problems.ts';
import type { BundleOptions, BundleReport } from '../reports.ts';
import { joinPath, type Source, subSource } from '../sources/source.ts';
import { checkBinding } from './bound.ts';
import { DISCLOSED, DISCLOSED_TEXT, HIDDEN, type Manifest, SIGNATURE, SUMS, type Subject } from './format.ts';
import { findUnlisted, type Inventory, readManifest, readSubjects } from './intact.ts';
import { readSignature, type Signing } from './signed.ts';
import { unpackRun } from './unpack.ts';
import { recomputeVerdicts } from './verdicts.ts';

type Reading = Pick<BundleReport, 'run' | 'checks'>;

const NOT_READ: Reading = { run: null, checks: { recomputed: 0, withheld: 0 } };

/** Answers the five questions for one bundle. Bad evidence never throws: it shows in the report's problems. */
export async function verifyBundle(
  whole: Source,
  id: string | null,
  options: BundleOptions = {},
): Promise<BundleReport> {
  const folder = options.folder ?? id ?? '';
  const source = subSource(whole, folder);
  const inventory: Inventory = { files: [], bytes: new Map(), problems: [] };

  const found = await readManifest(source, id, inventory);
  const signing = found && (await readSignature(source, found.bundle, inventory));
  const listed = options.listed ?? (signing?.hasSeal ? await options.whenSealed?.() : undefined);
  const sealed = found !== null && (await readFiles(source, found.manifest, signing, listed, inventory));
  const isReadable = inventory.problems.every(({ question, code }) => question !== 'intact' || code === 'unlisted');
  const { run, checks } = found && isReadable ? await readRun(found.manifest, listed, inventory) : NOT_READ;
  if (signing && listed) checkListing(signing, listed, inventory);

  const atBest: Partial<Answers> = {
    bound: run ? 'yes' : 'unknown',
    verdicts: run ? (checks.withheld > 0 ? 'partly' : 'yes') : 'unknown',
    signed: signing ? 'yes' : 'unknown',
    complete: listed ? 'yes' : 'unknown',
  };
  return {
    bundle: found?.bundle ?? id,
    answers: toAnswers(inventory.problems, atBest),
    problems: inventory.problems.map((problem) => ({ ...problem, file: joinPath(folder, problem.file) })),
    files: inventory.files,
    signer: signing?.signer ?? null,
    pinned: options.pinned?.includes(signing?.signer ?? '') ?? false,
    sealed,
    checks,
    run,
    bytes: inventory.bytes,
  };
}

/** Reads every file that should be there. Gives true when the hidden one is withheld. */
async function readFiles(
  source: Source,
  manifest: Manifest,
  signing: Signing | null,
  listed: ListedRun | undefined,
  inventory: Inventory,
): Promise<boolean> {
  const present = (await source.list?.(''))?.map(({ name }) => name);
  const sealed = await isWithheld(source, present, signing, listed);
  const subjects = manifest.subject.filter(({ name }) => !sealed || name !== HIDDEN);
  if (present?.includes(DISCLOSED) || (present && listed?.state === 'disclosed')) subjects.push(await disclosure());
  await readSubjects(source, subjects, inventory);
  for (const { name, digest, annotations } of manifest.subject.filter((each) => !subjects.includes(each))) {
    inventory.files.push({ name, state: 'withheld', expected: digest.sha256, found: null, size: annotations.size });
  }
  if (present) findUnlisted(present, manifest, inventory);
  return sealed;
}

/** Only a signed statement excuses the hidden file, and only while nothing says that it was disclosed. */
async function isWithheld(
  source: Source,
  present: string[] | undefined,
  signing: Signing | null,
  listed: ListedRun | undefined,
): Promise<boolean> {
  if (listed ? listed.state !== 'sealed' : !signing?.hasSeal) return false;
  if (present) return !present.includes(HIDDEN) && !present.includes(DISCLOSED);
  if (listed) return true;
  const readings = await Promise.all([HIDDEN, DISCLOSED].map((name) => source.read(name, { limit: 0 })));
  return readings.every(
    (reading) => reading.kind === 'missing' || (reading.kind === 'failed' && reading.code === 'not-loaded'),
  );
}

async function disclosure(): Promise<Subject> {
  return {
    name: DISCLOSED,
    digest: { sha256: await sha256(DISCLOSED_TEXT) },
    annotations: { size: DISCLOSED_TEXT.length },
  };
}

async function readRun(manifest: Manifest, listed: ListedRun | undefined, inventory: Inventory): Promise<Reading> {
  const { bytes, problems } = inventory;
  const unpacked = await attempt('intact', problems, () => unpackRun(manifest, bytes));
  if (!unpacked) return NOT_READ;
  const unbound = await checkBinding(manifest, unpacked, bytes.get(SUMS));
  const recomputed = await recomputeVerdicts(unpacked.run, listed?.summary);
  for (const problem of [...unbound, ...recomputed.problems]) problems.push(problem);
  return { run: unpacked.run, checks: recomputed.checks };
}

function checkListing({ signer, hasSeal }: Signing, listed: ListedRun, { problems }: Inventory): void {
  // Whoever holds the hidden file can disclose it, also after the first key was lost.
  if (signer !== listed.signer && listed.state !== 'disclosed') {
    const detail = `It is signed by ${signer}, and listed in the index by ${listed.signer}.`;
    problems.push({ question: 'signed', code: 'other-signer', file: SIGNATURE, detail });
  }
  if (listed.state === 'sealed' && !hasSeal) {
    const detail = 'The index lists the bundle as sealed, and its signed seal is missing.';
    problems.push({ question: 'signed', code: 'unsigned', file: SIGNATURE, detail });
  }
}
