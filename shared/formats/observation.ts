import * as z from 'zod/mini';
import * as v1 from './v1/result.ts';

export const STREAM_LIMIT_BYTES = 64 * 1024;
export const VALUE_LIMIT_BYTES = 4 * 1024 * 1024;
/** In characters. The harness cuts the text of an exception there. */
export const LONGEST_MESSAGE = 16 * 1024;
export const MOST_SLEEPS = 1000;

export const Runtime = z.extend(v1.Runtime, { sandbox: z.enum([...v1.Runtime.shape.sandbox.options, 'host']) });
export type Runtime = z.infer<typeof Runtime>;
export const Fault = z.enum([...v1.Fault.options]);
export type Fault = z.infer<typeof Fault>;

const [returned, raised, exited, limit, stopped, fault] = v1.Ending.def.options;
export const Ending = z.discriminatedUnion('kind', [
  returned,
  raised,
  exited,
  limit,
  stopped,
  z.extend(fault, { fault: Fault }),
]);
export type Ending = z.infer<typeof Ending>;

export const Stream = z.extend(v1.Stream, {});
export type Stream = z.infer<typeof Stream>;
export const HttpRequest = z.extend(v1.HttpRequest, {});
export type HttpRequest = z.infer<typeof HttpRequest>;

export const Observation = z.extend(v1.Observation, {
  end: Ending,
  stdout: z.optional(Stream),
  stderr: z.optional(Stream),
  requests: z.optional(z.array(HttpRequest)),
  worker: z.optional(Runtime),
});
export type Observation = z.infer<typeof Observation>;
