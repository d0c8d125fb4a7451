import type { ListedRun } from '../../shared/evidence/index/format.ts';
import { link } from '../data/route.ts';

/** A run is linked by its bundle's id, which also names its bytes. One without a bundle is linked by its own id. */
export function runLink({ bundle, summary }: ListedRun): string {
  return link(['run', bundle ?? summary.id]);
}
