import * as z from 'zod/mini';
import { Runtime } from './observation.ts';
import * as v1 from './v1/reports.ts';

export const Probe = z.extend(v1.Probe, {});
export type Probe = z.infer<typeof Probe>;
export const ProbeReport = z.extend(v1.ProbeReport, { runtime: Runtime, probes: z.array(Probe) });
export type ProbeReport = z.infer<typeof ProbeReport>;
