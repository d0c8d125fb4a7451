import * as z from 'zod/mini';
import { Count, Digest } from '../../formats/common.ts';
import { Observation } from '../../formats/observation.ts';
import { CheckResult } from '../../formats/result.ts';
import { Attempt, Proposal, Run, Transcript } from '../../formats/run.ts';
import { SuiteTry } from '../../formats/suite.ts';
import { Hidden, Task } from '../../formats/task.ts';
import * as v1 from '../../formats/v1/bundle.ts';
import { LATEST_FORMAT, versioned } from '../../formats/version.ts';

export const MANIFEST = 'manifest.json';
export const SIGNATURE = 'manifest.dsse.json';
export const TASK = 'task.json';
export const RUN = 'run.json';
export const HIDDEN = 'hidden.json';
export const SUMS = 'SHA256SUMS';
/** It cancels the seal, so it can only make a verifier stricter and needs no signature. */
export const DISCLOSED = 'disclosed.txt';
export const DISCLOSED_TEXT = `This bundle was sealed and has been disclosed. ${HIDDEN} must be present.\n`;

export const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
export const PREDICATE_TYPE = 'urn:patchdesk:run';
export const MANIFEST_TYPE = 'application/vnd.in-toto+json';
export const SEAL_TYPE = 'application/vnd.patchdesk.seal+json';

export type Subject = z.infer<typeof v1.Subject>;
const Binds = z.extend(v1.Binds, { trajectory: z.optional(Digest) });
export type Binds = z.infer<typeof Binds>;

/** Its `format` is the highest among the bundle's files, so an older reader stops at the manifest. */
export const Manifest = z.extend(v1.Manifest, {
  predicate: z.extend(v1.Manifest.shape.predicate, { format: z.literal([1, LATEST_FORMAT]) }),
});
export type Manifest = z.infer<typeof Manifest>;

export const TaskFile = versioned(v1.TaskFile, z.omit(Task, { hidden: true }).shape);
export type TaskFile = z.infer<typeof TaskFile>;

const StoredTranscript = z.extend(Transcript, { binds: Binds });
const StoredAttempt = z.extend(Attempt, {
  exchange: z.optional(StoredTranscript),
  proposal: z.nullable(z.extend(Proposal, { files: v1.StoredAttempt.shape.proposal.def.innerType.shape.files })),
});
export type StoredAttempt = z.infer<typeof StoredAttempt>;

export const RunFile = versioned(v1.RunFile, {
  ...z.omit(Run, { task: true }).shape,
  attempts: z.array(StoredAttempt).check(z.minLength(1)),
});
export type RunFile = z.infer<typeof RunFile>;

const HiddenResult = z.extend(z.omit(CheckResult, { status: true, reason: true }), { observation: Observation });
export const HiddenFile = versioned(v1.HiddenFile, {
  task: Hidden,
  executions: z.array(
    z.extend(v1.HiddenExecution, { results: z.array(HiddenResult), tries: z.optional(z.array(SuiteTry)) }),
  ),
  exchanges: z.array(z.strictObject({ attempt: Count, exchange: StoredTranscript })),
});
export type HiddenFile = z.infer<typeof HiddenFile>;

/** The manifest's digests in the form that `sha256sum -c` reads. */
export function formatSums(subjects: Subject[]): string {
  return subjects.map(({ name, digest }) => (name === SUMS ? '' : `${digest.sha256}  ${name}\n`)).join('');
}

/** The id that a folder's name claims for the bundle in it. */
export function toBundleId(name: string): string | null {
  return Digest.safeParse(name).data ?? null;
}
