import * as z from 'zod/mini';
import { Literal, NonNegative } from './common.ts';
import { HttpHeaders } from './v1/task.ts';

export const STREAM_LIMIT_BYTES = 64 * 1024;
export const VALUE_LIMIT_BYTES = 4 * 1024 * 1024;
/** In characters. The harness cuts the text of an exception there. */
export const LONGEST_MESSAGE = 16 * 1024;
export const MOST_SLEEPS = 1000;

/** What executed the checks. */
export const Runtime = z.strictObject({
  sandbox: z.enum(['wasm', 'docker', 'nebius', 'queue', 'host']),
  python: z.string(),
  /** The engine and its version, such as `pyodide 314.0.8` or `docker 20.10.24`. */
  engine: z.string(),
  image: z.optional(z.string()),
  imageDigest: z.optional(z.string()),
  /** The digest of the Python harness. */
  harness: z.string(),
});
export type Runtime = z.infer<typeof Runtime>;

/** How the sandbox or the harness failed. None of these is the candidate's fault. Only starting code has `not-run`. */
export const Fault = z.enum(['busy-host', 'sandbox-lost', 'spawn-uncertain', 'interrupted', 'harness', 'not-run']);
export type Fault = z.infer<typeof Fault>;

export const Ending = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('returned'), value: Literal }),
  z.strictObject({
    kind: z.literal('raised'),
    /** Only an exception from the call itself can be the one that a check expects. */
    phase: z.enum(['setup', 'call']),
    /** The class name, then those of its base classes. */
    types: z.array(z.string()).check(z.minLength(1)),
    message: z.string(),
    /** The innermost frame that is in a project file. */
    file: z.optional(z.string()),
    line: z.optional(z.int()),
  }),
  /** A program's end (0 when it ran to its last line), or a process that ended before its call returned. */
  z.strictObject({ kind: z.literal('exited'), code: z.int() }),
  z.strictObject({ kind: z.literal('limit'), limit: z.enum(['time', 'memory', 'output']) }),
  /** The host stopped the check at an API call or HTTP request that was not the next expected one. */
  z.strictObject({ kind: z.literal('stopped') }),
  z.strictObject({ kind: z.literal('fault'), fault: Fault, detail: z.string() }),
]);
export type Ending = z.infer<typeof Ending>;

export const Stream = z.strictObject({ text: z.string(), cut: z.boolean() });
export type Stream = z.infer<typeof Stream>;

/** An HTTP request as the host received it. Header names are lower case. */
export const HttpRequest = z.strictObject({
  method: z.string(),
  url: z.string(),
  headers: HttpHeaders,
  body: z.string(),
});
export type HttpRequest = z.infer<typeof HttpRequest>;

/** What one check saw. An empty stream or list is left out. */
export const Observation = z.strictObject({
  end: Ending,
  stdout: z.optional(Stream),
  stderr: z.optional(Stream),
  /** Calls on `api` as the candidate wrote them, such as `fetch(cursor=None)`, an unexpected one included. */
  calls: z.optional(z.array(z.string())),
  requests: z.optional(z.array(HttpRequest)),
  sleeps: z.optional(z.array(z.number())),
  /** The variables named in `unchanged`. The candidate's process reports these. */
  watched: z.optional(z.array(z.strictObject({ name: z.string(), before: Literal, after: Literal }))),
  ms: NonNegative,
  /** The runtime of the queue worker that made this observation. */
  worker: z.optional(Runtime),
});
export type Observation = z.infer<typeof Observation>;
