import * as z from 'zod';
import { Digest, Files, Literal, ProjectPath } from './common.ts';

/** One expected call on `api`. `raises` is a Python expression that the check's own names resolve. */
export const ExchangeStep = z.strictObject({
  /** Compared after binding by the declared signature, so `fetch(None)` is also `fetch(cursor=None)`. */
  call: z.string(),
  returns: Literal.optional(),
  raises: z.string().optional(),
});
export type ExchangeStep = z.infer<typeof ExchangeStep>;

export const HttpHeaders = z.record(z.string(), z.string());

/** One expected HTTP request and its response. Names in `request_headers` are lower case. */
export const HttpStep = z.strictObject({
  request: z.string(),
  request_headers: HttpHeaders.optional(),
  request_json: z.string().optional(),
  request_body: z.string().optional(),
  status: z.int().optional(),
  headers: HttpHeaders.optional(),
  json: z.string().optional(),
  body: z.string().optional(),
  raises: z.string().optional(),
});
export type HttpStep = z.infer<typeof HttpStep>;

export const Match = z.enum(['exact', 'equal', 'unordered']);
export type Match = z.infer<typeof Match>;

/** What anyone may know of a check, even a sealed one. */
export const CheckOutline = z.strictObject({ id: z.string(), covers: z.array(z.string()), public: z.boolean() });
export type CheckOutline = z.infer<typeof CheckOutline>;

/** One input (`call` or `run`) and its expected outcome (`returns`, `raises` or `prints`). */
export const Check = CheckOutline.extend({
  setup: z.string().optional(),
  call: z.string().optional(),
  run: ProjectPath.optional(),
  stdin: z.string().optional(),
  returns: Literal.optional(),
  raises: z.string().optional(),
  message: z.string().optional(),
  prints: z.string().optional(),
  unchanged: z.array(z.string()).optional(),
  /** Absent means `exact`. */
  match: Match.optional(),
  tolerance: z.number().nonnegative().optional(),
  exchange: z.array(ExchangeStep).optional(),
  http: z.array(HttpStep).optional(),
  sleeps: z.array(z.number().nonnegative()).optional(),
});
export type Check = z.infer<typeof Check>;

export const Limits = z.strictObject({ seconds: z.number().positive(), memory_mb: z.int().positive() });
export type Limits = z.infer<typeof Limits>;

export const Decision = z.enum(['clarify', 'patch']);
export type Decision = z.infer<typeof Decision>;

/** The half of a contract that is always published. The contract is the digest of its canonical JSON. */
export const Terms = z.strictObject({
  format: z.literal(1),
  title: z.string(),
  request: z.string(),
  requirements: z.array(z.strictObject({ id: z.string(), text: z.string() })),
  files: Files,
  editable: z.array(ProjectPath),
  function: z.string().optional(),
  setup: z.string(),
  api: z.array(z.string()).optional(),
  decision: Decision.optional(),
  image: z.string().optional(),
  limits: Limits,
  /** Every check, in the task's order. */
  outline: z.array(CheckOutline),
  examples: z.array(Check),
  /** The digest of the canonical JSON of `Hidden`. */
  hidden: Digest,
});
export type Terms = z.infer<typeof Terms>;

/** The half of a contract that sealing withholds. */
export const Hidden = z.strictObject({ salt: z.string().optional(), checks: z.array(Check) });
export type Hidden = z.infer<typeof Hidden>;

export const Task = z.strictObject({
  id: z.string(),
  tags: z.array(z.string()),
  private: z.boolean(),
  contract: Digest,
  terms: Terms,
  /** Editable files as they were saved, where a BOM or CRLF sets them apart from the terms. Patches are made for these. */
  originals: Files.optional(),
  /** Absent when it was read from sealed evidence. */
  hidden: Hidden.optional(),
});
export type Task = z.infer<typeof Task>;

/** The checks that are at hand, in the task's order: all of them, or the public ones of a sealed task. */
export function knownChecks(task: Task): Check[] {
  const byId = new Map([...task.terms.examples, ...(task.hidden?.checks ?? [])].map((check) => [check.id, check]));
  return task.terms.outline.flatMap(({ id }) => byId.get(id) ?? []);
}
