import * as z from 'zod/mini';
import { Time } from './common.ts';
import { Runtime } from './observation.ts';

export const Probe = z.strictObject({
  id: z.string(),
  title: z.string(),
  result: z.enum(['held', 'leaked', 'inconclusive']),
  /** Whether the same probe saw its canary when it was handed one. Without that, `held` would mean nothing. */
  control: z.boolean(),
  detail: z.string(),
});
export type Probe = z.infer<typeof Probe>;

/** The isolation probes of one sandbox, as `doctor` ran them. */
export const ProbeReport = z.strictObject({ at: Time, runner: z.string(), runtime: Runtime, probes: z.array(Probe) });
export type ProbeReport = z.infer<typeof ProbeReport>;
