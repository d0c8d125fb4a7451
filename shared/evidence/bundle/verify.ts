import type { Run } from '../../formats/run.ts';
import { changeOfRun } from '../change/of-run.ts';
import type { Listed } from '../index/format.ts';
import { EvidenceError, toAnswers, toProblem } from '../problems.ts';
import type { BundleOptions, BundleReport } from '../reports.ts';
import { joinPath, type Source, subSource } from '../sources/source.ts';
import { checkBinding, checkSums } from './bound.ts';
import { CHANGE, CHANGE_TYPE, type Manifest, RUN, type RunManifest } from './format.ts';
import { type CheckedFile, checkIntact, readManifest } from './intact.ts';
import { checkListing, checkSignature } from './signed.ts';
import { unpackRun } from './unpack.ts';
import { recomputeVerdicts } from './verdicts.ts';

type CheckedRecord = Pick<BundleReport, 'run' | 'change' | 'checks' | 'problems'>;
type Derivation = Pick<BundleReport, 'findings' | 'answeredAs' | 'problems'>;
type Findings = CheckedRecord &
  Derivation &
  Pick<BundleReport, 'bundle' | 'signers' | 'sealed'> & { files: CheckedFile[] };

const NO_RECORD: CheckedRecord = { run: null, change: null, checks: { recomputed: 0, withheld: 0 }, problems: [] };
const NOT_DERIVED: Derivation = { findings: [], answeredAs: [], problems: [] };

let derivation: typeof import('../derived/derive.ts') | undefined;

/** Answers the five questions for one bundle. Bad evidence never throws: it shows in the report's problems. */
export async function verifyBundle(root: Source, id: string | null, given: BundleOptions = {}): Promise<BundleReport> {
  const options = { ...given, folder: given.folder ?? id ?? '' };
  const source = subSource(root, options.folder);
  const read = await readManifest(source, id);
  if (!read.manifest)
    return toReport(
      { ...NO_RECORD, ...NOT_DERIVED, bundle: id, signers: [], sealed: false, files: [read.file] },
      options,
    );

  const { manifest, bundle } = read;
  const signature = await checkSignature(source, bundle);
  const listed = options.listed ?? (signature.hasSeal ? await options.whenSealed?.() : undefined);
  const intact = await checkIntact(source, manifest, signature.hasSeal, listed);
  const files = [read.file, signature.file, ...intact.files];
  const record = await checkRecord(manifest, intact.files, listed?.summary);
  const derived =
    record.run && options.derive !== false ? await derive(record.run, { ...options, listed }) : NOT_DERIVED;
  const problems = [...record.problems, ...derived.problems, ...checkListing(signature, listed)];
  const findings = {
    ...record,
    ...derived,
    bundle,
    signers: signature.signers,
    sealed: intact.sealed,
    files,
    problems,
  };
  return toReport(findings, { ...options, listed });
}

/** The record is read only when every file that the manifest lists has verified or is withheld. */
async function checkRecord(
  manifest: Manifest,
  files: CheckedFile[],
  listed?: Listed['summary'],
): Promise<CheckedRecord> {
  if (files.some(({ problem }) => problem && problem.code !== 'unlisted')) return NO_RECORD;
  const bytes = bytesByName(files);
  try {
    const record =
      manifest.predicateType === CHANGE_TYPE
        ? { run: null, ...(await loadChangeVerifier()).checkChange(manifest, bytes, listed) }
        : await checkRun(manifest, bytes, listed);
    return { ...record, problems: [...checkSums(manifest, bytes), ...record.problems] };
  } catch (error) {
    return { ...NO_RECORD, problems: [toProblem('intact', error)] };
  }
}

async function checkRun(
  manifest: RunManifest,
  bytes: Map<string, Uint8Array>,
  listed?: Listed['summary'],
): Promise<CheckedRecord> {
  const unpacked = await unpackRun(manifest, bytes);
  const { run } = unpacked;
  const unbound = await checkBinding(manifest, unpacked);
  const { checks, problems } = await recomputeVerdicts(run, listed);
  return { run, change: changeOfRun(run), checks, problems: [...unbound, ...problems] };
}

/** A page that shows only runs need not load the gate's rules. */
function loadChangeVerifier(): Promise<typeof import('../change/verify.ts')> {
  return import('../change/verify.ts').catch(() => {
    throw new EvidenceError('not-loaded', CHANGE, 'The code that judges it again could not be loaded.');
  });
}

/** The prompts and readers are larger than all the rest of verification, so a page loads them only now. */
async function derive(run: Run, options: BundleOptions): Promise<Derivation> {
  derivation ??= await import('../derived/derive.ts').catch(() => undefined);
  if (derivation) return derivation.deriveBundle(run, options, verifyBundle);
  const detail = 'The code that derives its parts again could not be loaded.';
  return { ...NOT_DERIVED, problems: [{ question: 'bound', code: 'not-loaded', file: RUN, detail }] };
}

function bytesByName(files: CheckedFile[]): Map<string, Uint8Array> {
  const byName = new Map<string, Uint8Array>();
  for (const { report, bytes } of files) if (bytes) byName.set(report.name, bytes);
  return byName;
}

function toReport(findings: Findings, { folder = '', listed, pinned }: BundleOptions): BundleReport {
  const { files, checks, signers } = findings;
  const record = findings.change ?? findings.run;
  const signer = [listed?.signer, ...(pinned ?? []), ...signers].find((key) => key && signers.includes(key)) ?? null;
  const problems = [...files.flatMap(({ problem }) => problem ?? []), ...findings.problems];
  return {
    ...findings,
    signer,
    answers: toAnswers(problems, {
      bound: record ? 'yes' : 'unknown',
      verdicts: record ? (checks.withheld > 0 ? 'partly' : 'yes') : 'unknown',
      signed: signer ? 'yes' : 'unknown',
      complete: listed ? 'yes' : 'unknown',
    }),
    problems: problems.map((problem) => ({ ...problem, file: joinPath(folder, problem.file) })),
    files: files.map(({ report }) => report),
    pinned: pinned?.includes(signer ?? '') ?? false,
    bytes: bytesByName(files),
  };
}
