import * as z from 'zod/mini';
import { Count, Digest, Id, ProjectPath } from './common.ts';
import { Observation, Reason } from './result.ts';
import { Attempt, Run, Transcript } from './run.ts';
import { Hidden, Task } from './task.ts';

/** A bundle is flat, and its names are plain: none can leave the folder or name another origin. */
const FileName = z.string().check(z.regex(/^[A-Za-z0-9][\w.-]{0,99}$/, 'must be a plain file name within the bundle'));

export const Subject = z.object({
  name: FileName,
  digest: z.object({ sha256: Digest }),
  annotations: z.object({ size: Count }),
});

/** An in-toto Statement, whose readers ignore fields that they do not know. */
export const Manifest = z.object({
  _type: z.literal('https://in-toto.io/Statement/v1'),
  subject: z.array(Subject).check(z.maxLength(2000)),
  predicateType: z.literal('urn:patchdesk:run'),
  predicate: z.object({ format: z.literal(1), run: Id, contract: Digest }),
});

/** A DSSE envelope with one signature. `publicKey` is the raw Ed25519 key in hex, and `keyid` is its SHA-256. */
export const Envelope = z.strictObject({
  payloadType: z.string(),
  payload: z.string(),
  signatures: z.tuple([z.strictObject({ keyid: Digest, publicKey: Digest, sig: z.string() })]),
});
export type Envelope = z.infer<typeof Envelope>;

/** The seal is stored in the signature's file, so that a reader need not request a file that may not exist. */
export const SignatureFile = z.extend(Envelope, { seal: z.optional(Envelope) });
export const Seal = z.strictObject({
  format: z.literal(1),
  bundle: Digest,
  withheld: z.tuple([z.literal('hidden.json')]),
});

export const TaskFile = z.strictObject({ format: z.literal(1), ...z.omit(Task, { hidden: true }).shape });

export const Binds = z.strictObject({
  contract: Digest,
  request: z.nullable(Digest),
  reply: z.nullable(Digest),
  proposal: z.nullable(Digest),
});

const StoredTranscript = z.extend(Transcript, { binds: Binds });

export const StoredAttempt = z.extend(Attempt, {
  exchange: z.optional(StoredTranscript),
  /** `files` gives, for each path in the project, the bundle's file that holds its text. */
  proposal: z.nullable(z.strictObject({ files: z.record(ProjectPath, FileName), rule: Reason })),
});

export const RunFile = z.extend(Run, {
  format: z.literal(1),
  task: z.string(),
  contract: Digest,
  attempts: z.array(StoredAttempt).check(z.minLength(1)),
});

export const HiddenExecution = z.strictObject({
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
  exchanges: z.array(z.strictObject({ attempt: Count, exchange: StoredTranscript })),
  padding: z.string(),
});
