import type { Change } from '../../formats/change.ts';
import { LATEST_FORMAT } from '../../formats/version.ts';
import { CHANGE, CHANGE_TYPE } from '../bundle/format.ts';
import { addManifest, type Packed } from '../bundle/pack.ts';
import { formatJson } from '../json.ts';

/** A change has no hidden checks, so one file holds all of it. */
export function packChange(change: Change): Promise<Packed> {
  return addManifest(
    { predicateType: CHANGE_TYPE, predicate: { format: LATEST_FORMAT, change: change.id } },
    { [CHANGE]: formatJson({ format: LATEST_FORMAT, ...change }) },
  );
}
