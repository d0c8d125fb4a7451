import type { Run } from '../formats/run.ts';
import type { ListedRun, RunState } from './index/format.ts';
import type { Answers, Problem } from './problems.ts';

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
  listed?: ListedRun;
  /** Called only for a sealed bundle without `listed`, to avoid requesting a file that is withheld. */
  whenSealed?: () => Promise<ListedRun | undefined>;
  /** Fingerprints that the reader trusts. */
  pinned?: readonly string[];
}

export interface BundleReport {
  /** The bundle's id. `null` when it was given none and its manifest could not be read. */
  bundle: string | null;
  answers: Answers;
  problems: Problem[];
  files: FileReport[];
  /** The fingerprint of the key whose signature verified. */
  signer: string | null;
  pinned: boolean;
  /** Its hidden checks are withheld. */
  sealed: boolean;
  checks: { recomputed: number; withheld: number };
  /** `null` unless every file that it is read from has verified. The other four answers can still be "no". */
  run: Run | null;
  /** The verified bytes by name, the manifest and its signature among them. */
  bytes: Map<string, Uint8Array>;
}

export interface EvidenceOptions {
  pinned?: readonly string[];
  /** Names of earlier heads that this index must extend. */
  since?: readonly string[];
  onProgress?: (done: number, total: number) => void;
  onBundle?: (report: BundleReport, listed: ListedRun | undefined) => void | Promise<void>;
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
  checks: { recomputed: number; withheld: number };
}
