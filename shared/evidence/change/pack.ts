import type { Change } from '../../formats/change.ts';
import { LATEST_FORMAT } from '../../formats/version.ts';
import { CHANGE, CHANGE_TYPE, HIDDEN } from '../bundle/format.ts';
import { addManifest, type Packed } from '../bundle/pack.ts';
import { formatJson, formatWithholdable } from '../json.ts';
import { MOVED, mapSaid } from './said.ts';

/** What the tests said goes to a file of its own, whether or not the change is sealed. */
export function packChange(change: Change): Promise<Packed> {
  const said: Record<string, string> = {};
  const shown = mapSaid(change, (text, place) => {
    said[place] = text;
    return MOVED;
  });
  return addManifest(
    { predicateType: CHANGE_TYPE, predicate: { format: LATEST_FORMAT, change: change.id } },
    {
      [CHANGE]: formatJson({ format: LATEST_FORMAT, ...shown }),
      [HIDDEN]: formatWithholdable({ change: change.id, said }),
    },
  );
}
