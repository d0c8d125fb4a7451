import * as z from 'zod/mini';
import { Count, Digest, Id, ProjectPath } from '../../formats/common.ts';
import { Observation } from '../../formats/observation.ts';
import { Reason } from '../../formats/result.ts';
import { Attempt, Run, Transcript } from '../../formats/run.ts';
import { Hidden, Task } from '../../formats/task.ts';
import { LIMITS } from '../limits.ts';
import { Envelope } from '../signature.ts';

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

/** A bundle is flat, and its names are plain: none can leave the folder or name another origin. */
const FileName = z.string().check(z.regex(/^[A-Za-z0-9][\w.-]{0,99}$/, 'must be a plain file name within the bundle'));

export const Subject = z.object({
  name: FileName,
  digest: z.object({ sha256: Digest }),
  annotations: z.object({ size: Count }),
});
export type Subject = z.infer<typeof Subject>;

/** An in-toto Statement, whose readers ignore fields that they do not know. */
export const Manifest = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.array(Subject).check(z.maxLength(LIMITS.bundleFiles)),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: z.object({ format: z.literal(1), run: Id, contract: Digest }),
});
export type Manifest = z.infer<typeof Manifest>;

/** The seal travels inside the signature's file, so a reader learns of it without asking for a file that may not exist. */
export const SignatureFile = z.extend(Envelope, { seal: z.optional(Envelope) });
export const Seal = z.strictObject({ format: z.literal(1), bundle: Digest, withheld: z.tuple([z.literal(HIDDEN)]) });

export const TaskFile = z.strictObject({ format: z.literal(1), ...z.omit(Task, { hidden: true }).shape });
export type TaskFile = z.infer<typeof TaskFile>;

export const Binds = z.strictObject({
  contract: Digest,
  request: z.nullable(Digest),
  reply: z.nullable(Digest),
  proposal: z.nullable(Digest),
});
export type Binds = z.infer<typeof Binds>;

const StoredExchange = z.extend(Transcript, { binds: Binds });

const StoredAttempt = z.extend(Attempt, {
  exchange: z.optional(StoredExchange),
  /** `files` gives, for each path in the project, the bundle's file that holds its text. */
  proposal: z.nullable(z.strictObject({ files: z.record(ProjectPath, FileName), rule: Reason })),
});
export type StoredAttempt = z.infer<typeof StoredAttempt>;

export const RunFile = z.extend(Run, {
  format: z.literal(1),
  task: z.string(),
  contract: Digest,
  attempts: z.array(StoredAttempt).check(z.minLength(1)),
});
export type RunFile = z.infer<typeof RunFile>;

const HiddenExecution = z.strictObject({
  /** 0 is the starting code. */
  attempt: Count,
  candidate: Digest,
  results: z.array(z.strictObject({ id: z.string(), fingerprint: z.optional(z.string()), observation: Observation })),
});

export const HiddenFile = z.strictObject({
  format: z.literal(1),
  nonce: Digest,
  run: Id,
  task: Hidden,
  executions: z.array(HiddenExecution),
  exchanges: z.array(z.strictObject({ attempt: Count, exchange: StoredExchange })),
  padding: z.string(),
});
export type HiddenFile = z.infer<typeof HiddenFile>;

/** The manifest's digests in the form that `sha256sum -c` reads. */
export function formatSums(subjects: Subject[]): string {
  return subjects.map(({ name, digest }) => (name === SUMS ? '' : `${digest.sha256}  ${name}\n`)).join('');
}
