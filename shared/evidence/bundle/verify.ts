import type { Run, RunSummary } from '../../formats/run.ts';
import { type Problem, toAnswers, toProblem } from '../problems.ts';
import type { BundleOptions, BundleReport } from '../reports.ts';
import { joinPath, type Source, subSource } from '../sources/source.ts';
import { checkBinding } from './bound.ts';
import { type Manifest, RUN, SUMS } from './format.ts';
import { type CheckedFile, checkIntact, readManifest } from './intact.ts';
import { checkListing, checkSignature } from './signed.ts';
import { unpackRun } from './unpack.ts';
import { recomputeVerdicts } from './verdicts.ts';

type CheckedRun = Pick<BundleReport, 'run' | 'checks' | 'problems'>;
type Derivation = Pick<BundleReport, 'findings' | 'answeredAs' | 'problems'>;
type Findings = CheckedRun &
  Derivation &
  Pick<BundleReport, 'bundle' | 'signers' | 'sealed'> & { files: CheckedFile[] };

const NO_RUN: CheckedRun = { run: null, checks: { recomputed: 0, withheld: 0 }, problems: [] };
const NOT_DERIVED: Derivation = { findings: [], answeredAs: [], problems: [] };

let derivation: typeof import('../derived/derive.ts') | undefined;

/** Answers the five questions for one bundle. Bad evidence never throws: it shows in the report's problems. */
export async function verifyBundle(root: Source, id: string | null, given: BundleOptions = {}): Promise<BundleReport> {
  const options = { ...given, folder: given.folder ?? id ?? '' };
  const source = subSource(root, options.folder);
  const read = await readManifest(source, id);
  if (!read.manifest)
    return toReport({ ...NO_RUN, ...NOT_DERIVED, bundle: id, signers: [], sealed: false, files: [read.file] }, options);

  const { manifest, bundle } = read;
  const signature = await checkSignature(source, bundle);
  const listed = options.listed ?? (signature.hasSeal ? await options.whenSealed?.() : undefined);
  const intact = await checkIntact(source, manifest, signature.hasSeal, listed);
  const files = [read.file, signature.file, ...intact.files];
  const { run, checks, problems: ofRun } = await checkBoundAndVerdicts(manifest, intact.files, listed?.summary);
  const derived = run && options.derive !== false ? await derive(run, { ...options, listed }) : NOT_DERIVED;
  const problems = [...ofRun, ...derived.problems, ...checkListing(signature, listed)];
  const findings = {
    ...derived,
    bundle,
    signers: signature.signers,
    sealed: intact.sealed,
    files,
    run,
    checks,
    problems,
  };
  return toReport(findings, { ...options, listed });
}

/** The run is read only when every file that the manifest lists has verified or is withheld. */
async function checkBoundAndVerdicts(
  manifest: Manifest,
  files: CheckedFile[],
  listed?: RunSummary,
): Promise<CheckedRun> {
  if (files.some(({ problem }) => problem && problem.code !== 'unlisted')) return NO_RUN;
  const bytes = bytesByName(files);
  const unpacked = await unpackRun(manifest, bytes).catch((error): Problem => toProblem('intact', error));
  if ('question' in unpacked) return { ...NO_RUN, problems: [unpacked] };
  const unbound = await checkBinding(manifest, unpacked, bytes.get(SUMS));
  const { checks, problems } = await recomputeVerdicts(unpacked.run, listed);
  return { run: unpacked.run, checks, problems: [...unbound, ...problems] };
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
  const { files, run, checks, signers } = findings;
  const signer = [listed?.signer, ...(pinned ?? []), ...signers].find((key) => key && signers.includes(key)) ?? null;
  const problems = [...files.flatMap(({ problem }) => problem ?? []), ...findings.problems];
  return {
    ...findings,
    signer,
    answers: toAnswers(problems, {
      bound: run ? 'yes' : 'unknown',
      verdicts: run ? (checks.withheld > 0 ? 'partly' : 'yes') : 'unknown',
      signed: signer ? 'yes' : 'unknown',
      complete: listed ? 'yes' : 'unknown',
    }),
    problems: problems.map((problem) => ({ ...problem, file: joinPath(folder, problem.file) })),
    files: files.map(({ report }) => report),
    pinned: pinned?.includes(signer ?? '') ?? false,
    bytes: bytesByName(files),
  };
}
