import * as z from 'zod/mini';
import { Analysis } from '../../formats/analysis.ts';
import { Change } from '../../formats/change.ts';
import { Count, Digest, Id, ProjectPath } from '../../formats/common.ts';
import { Observation } from '../../formats/observation.ts';
import { CheckResult } from '../../formats/result.ts';
import { Attempt, Proposal, Run, Transcript } from '../../formats/run.ts';
import { SuiteTry } from '../../formats/suite.ts';
import { Hidden, Task } from '../../formats/task.ts';
import { Format, LATEST_FORMAT } from '../../formats/version.ts';

export const MANIFEST = 'manifest.json';
export const SIGNATURE = 'manifest.dsse.json';
export const TASK = 'task.json';
export const RUN = 'run.json';
export const HIDDEN = 'hidden.json';
export const CHANGE = 'change.json';
export const SUMS = 'SHA256SUMS';
/** It cancels the seal, so it can only make a verifier stricter and needs no signature. */
export const DISCLOSED = 'disclosed.txt';
export const DISCLOSED_TEXT = `This bundle was sealed and has been disclosed. ${HIDDEN} must be present.\n`;

export const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
export const RUN_TYPE = 'urn:patchdesk:run';
export const CHANGE_TYPE = 'urn:patchdesk:change';
export const MANIFEST_TYPE = 'application/vnd.in-toto+json';
export const SEAL_TYPE = 'application/vnd.patchdesk.seal+json';

/** A bundle is flat, and its names are plain: none can leave the folder or name another origin. */
const FileName = z.string().check(z.regex(/^[A-Za-z0-9][\w.-]{0,99}$/, 'must be a plain file name within the bundle'));

const Subject = z.object({
  name: FileName,
  digest: z.object({ sha256: Digest }),
  annotations: z.object({ size: Count }),
});
export type Subject = z.infer<typeof Subject>;

/** An in-toto Statement, whose readers ignore fields that they do not know. */
const Statement = z.object({ _type: z.literal(STATEMENT_TYPE), subject: z.array(Subject).check(z.maxLength(2000)) });
const RunManifest = z.extend(Statement, {
  predicateType: z.literal(RUN_TYPE),
  predicate: z.object({ format: Format, run: Id, contract: Digest }),
});
export type RunManifest = z.infer<typeof RunManifest>;
const ChangeManifest = z.extend(Statement, {
  predicateType: z.literal(CHANGE_TYPE),
  predicate: z.object({ format: z.literal(LATEST_FORMAT), change: Id }),
});
export type ChangeManifest = z.infer<typeof ChangeManifest>;
export const Manifest = z.discriminatedUnion('predicateType', [RunManifest, ChangeManifest]);
export type Manifest = z.infer<typeof Manifest>;

export const Seal = z.strictObject({ format: Format, bundle: Digest, withheld: z.tuple([z.literal(HIDDEN)]) });

export const ChangeFile = z.strictObject({ format: z.literal(LATEST_FORMAT), ...Change.shape });

/** What the tests said, by the JSON Pointer of its place in `change.json`. */
export const HiddenChangeFile = z.strictObject({
  format: z.literal(LATEST_FORMAT),
  nonce: Digest,
  change: Id,
  said: z.record(z.string(), z.string()),
  padding: z.string(),
});

export const TaskFile = z.strictObject({ format: Format, ...z.omit(Task, { hidden: true }).shape });
export type TaskFile = z.infer<typeof TaskFile>;

const Binds = z.strictObject({
  contract: Digest,
  request: z.nullable(Digest),
  reply: z.nullable(Digest),
  proposal: z.nullable(Digest),
  trajectory: z.optional(Digest),
});
export type Binds = z.infer<typeof Binds>;

const StoredTranscript = z.extend(Transcript, { binds: Binds });
const StoredAttempt = z.extend(Attempt, {
  exchange: z.optional(StoredTranscript),
  /** `files` gives, for each path in the project, the bundle's file that holds its text. */
  proposal: z.nullable(z.extend(Proposal, { files: z.record(ProjectPath, FileName) })),
});
export type StoredAttempt = z.infer<typeof StoredAttempt>;

export const RunFile = z.extend(Run, {
  format: Format,
  task: z.string(),
  contract: Digest,
  attempts: z.array(StoredAttempt).check(z.minLength(1)),
});
export type RunFile = z.infer<typeof RunFile>;

const HiddenResult = z.extend(z.omit(CheckResult, { status: true, reason: true }), { observation: Observation });
const HiddenExecution = z.strictObject({
  /** 0 is the starting code. */
  attempt: Count,
  candidate: Digest,
  results: z.array(HiddenResult),
  tries: z.optional(z.array(SuiteTry)),
  analysis: z.optional(Analysis),
});
export const HiddenFile = z.strictObject({
  format: Format,
  nonce: Digest,
  run: Id,
  task: Hidden,
  executions: z.array(HiddenExecution),
  exchanges: z.array(z.strictObject({ attempt: Count, exchange: StoredTranscript })),
  padding: z.string(),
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
