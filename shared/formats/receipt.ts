import * as z from 'zod/mini';
import { Runtime } from './observation.ts';
import { Status } from './result.ts';
import * as v1 from './v1/reports.ts';

const Difference = z.extend(v1.Receipt.shape.differences.def.element, { recorded: Status, replayed: Status });
export const Receipt = z.extend(v1.Receipt, { runtime: Runtime, differences: z.array(Difference) });
export type Receipt = z.infer<typeof Receipt>;
