// A task's terms in format 1. They never change: a task that fits them keeps the contract that it had in that format.
import * as z from 'zod/mini';
import { Digest, Files, Literal, NonNegative, PositiveInt, ProjectPath } from '../common.ts';

/** One expected call on `api`. `raises` is a Python expression that the check's own names resolve. */
export const ExchangeStep = z.strictObject({
  /** Compared after binding by the declared signature, so `fetch(None)` is also `fetch(cursor=None)`. */
  call: z.string(),
  returns: z.optional(Literal),
  raises: z.optional(z.string()),
});
export type ExchangeStep = z.infer<typeof ExchangeStep>;

export const HttpHeaders = z.record(z.string(), z.string());

/** One expected HTTP request and its response. Names in `request_headers` are lower case. */
export const HttpStep = z.strictObject({
  request: z.string(),
  request_headers: z.optional(HttpHeaders),
  request_json: z.optional(z.string()),
  request_body: z.optional(z.string()),
  status: z.optional(z.int()),
  headers: z.optional(HttpHeaders),
  json: z.optional(z.string()),
  body: z.optional(z.string()),
  raises: z.optional(z.string()),
});
export type HttpStep = z.infer<typeof HttpStep>;

export const Match = z.enum(['exact', 'equal', 'unordered']);
export type Match = z.infer<typeof Match>;

/** What anyone may know of a check, even a sealed one. */
export const CheckOutline = z.strictObject({ id: z.string(), covers: z.array(z.string()), public: z.boolean() });
export type CheckOutline = z.infer<typeof CheckOutline>;

/** One input (`call` or `run`) and its expected outcome (`returns`, `raises` or `prints`). */
export const Check = z.extend(CheckOutline, {
  setup: z.optional(z.string()),
  call: z.optional(z.string()),
  run: z.optional(ProjectPath),
  stdin: z.optional(z.string()),
  returns: z.optional(Literal),
  raises: z.optional(z.string()),
  message: z.optional(z.string()),
  prints: z.optional(z.string()),
  unchanged: z.optional(z.array(z.string())),
  /** Absent means `exact`. */
  match: z.optional(Match),
  tolerance: z.optional(NonNegative),
  exchange: z.optional(z.array(ExchangeStep)),
  http: z.optional(z.array(HttpStep)),
  sleeps: z.optional(z.array(NonNegative)),
});

export const Limits = z.strictObject({
  seconds: z.number().check(z.positive()),
  memory_mb: PositiveInt,
});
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
  function: z.optional(z.string()),
  setup: z.string(),
  api: z.optional(z.array(z.string())),
  decision: z.optional(Decision),
  image: z.optional(z.string()),
  limits: Limits,
  /** Every check, in the task's order. */
  outline: z.array(CheckOutline),
  examples: z.array(Check),
  /** The digest of the canonical JSON of `Hidden`. */
  hidden: Digest,
});

/** The half of a contract that sealing withholds. */
export const Hidden = z.strictObject({ salt: z.optional(z.string()), checks: z.array(Check) });
