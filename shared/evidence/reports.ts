import type { Change } from '../formats/change.ts';
import type { Run } from '../formats/run.ts';
import type { Derived, Finding } from './derived/findings.ts';
import type { RepeatedReplies } from './derived/replies.ts';
import { increment } from './index/contents.ts';
import type { Listed, RunState } from './index/format.ts';
import type { EvidenceIndex } from './index/open.ts';
import type { Answers, Problem } from './problems.ts';
import type { SignedReceipt } from './witness/receipt.ts';
import type { Witness } from './witness/tally.ts';

export interface FileReport {
  /** The name within the bundle. */
  name: string;
  state: 'verified' | 'changed' | 'missing' | 'withheld' | 'not-loaded' | 'refused' | 'unlisted';
  expected: string | null;
  found: string | null;
  size: number | null;
}

export interface BundleOptions {
  /** The bundle's folder in the source: its id by default, `''` when the source is the bundle itself. */
  folder?: string;
  /** What the index says of it. Without this, "complete" is unknown. */
  listed?: Listed;
  /** Called only for a sealed bundle without `listed`, to avoid requesting a file that is withheld. */
  whenSealed?: () => Promise<Listed | undefined>;
  /** Fingerprints that the reader trusts. */
  pinned?: readonly string[];
  /** The index that lists it. Without this, nothing is derived from its plan. */
  index?: EvidenceIndex;
  /** The replies of the bundles that were verified before it. */
  replies?: RepeatedReplies;
  /** `false` checks files, bindings, verdicts and signatures only. */
  derive?: boolean;
}

export interface BundleReport {
  /** The bundle's id. `null` when it was given none and its manifest could not be read. */
  bundle: string | null;
  answers: Answers;
  problems: Problem[];
  files: FileReport[];
  /** The fingerprint of the key whose signature verified. */
  signer: string | null;
  /** All such keys. `signer` is the one that lists the bundle, or else a pinned one, or else the first. */
  signers: string[];
  pinned: boolean;
  /** Its hidden checks are withheld. */
  sealed: boolean;
  checks: { recomputed: number; withheld: number };
  /** What was derived again, and what could not be. */
  findings: Finding[];
  /** The other models as which a server answered. */
  answeredAs: string[];
  /** `null` unless every file that it is read from has verified. The other four answers can still be "no". */
  run: Run | null;
  /** Likewise, for a gated change. One that format 2 stored as a run has both, and is shown as a change. */
  change: Change | null;
  /** The verified bytes by name, the manifest and its signature among them. */
  bytes: Map<string, Uint8Array>;
}

export interface WitnessOptions {
  /** Receipts that the reader has brought, beside those in the index. */
  receipts?: readonly SignedReceipt[];
  /** Keys that must each have replayed every run that has files, and agreed. */
  witnesses?: readonly string[];
}

export interface EvidenceOptions extends WitnessOptions {
  pinned?: readonly string[];
  /** Names of earlier heads that this index must extend. */
  since?: readonly string[];
  onProgress?: (done: number, total: number) => void;
  onBundle?: (report: BundleReport, listed: Listed | undefined) => void | Promise<void>;
  signal?: AbortSignal;
}

/** Plain data, so that it can cross from a worker to a page. */
export interface EvidenceReport {
  answers: Answers;
  problems: Problem[];
  /** Remarks that are not problems. */
  notes: string[];
  signers: { fingerprint: string; pinned: boolean }[];
  /** The name of each chain's head. */
  heads: string[];
  bundles: number;
  runs: Partial<Record<RunState | 'unfinished' | 'missing', number>>;
  /** Gated changes. Those that format 2 stored as runs are among `runs`. */
  changes: Partial<Record<RunState, number>>;
  /** Those among `runs`, as far as their bundles show it. */
  changesAmongRuns: Partial<Record<RunState, number>>;
  checks: { recomputed: number; withheld: number };
  derived: Derived;
  /** The runs in which a server answered as another model than was asked for. */
  otherModels: { asked: string; answered: string; runs: number }[];
  /** Each key that has replayed a run. Those that disagree come first. */
  witnesses: Witness[];
}

/** The counts as a reader sees the records: a gate that format 2 stored as a run is a change. */
export function countAsShown(report: EvidenceReport): Pick<EvidenceReport, 'runs' | 'changes'> {
  const [runs, changes] = [{ ...report.runs }, { ...report.changes }];
  for (const [state, count] of Object.entries(report.changesAmongRuns) as [RunState, number][]) {
    increment(runs, state, -count);
    increment(changes, state, count);
  }
  return { runs, changes };
}
