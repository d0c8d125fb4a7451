import type { Analysis, Difference } from '../../formats/analysis.ts';
import type { Change } from '../../formats/change.ts';
import type { SuiteTry } from '../../formats/suite.ts';

/** `place` is the text's JSON Pointer in the change. */
type MapText = (text: string, place: string) => string;

/** What stands in `change.json` for a text of `hidden.json`, and what a reader of a sealed change is shown. */
export const MOVED = '[in hidden.json]';
export const SEALED = '[sealed]';

/**
 * A copy of a change in which all that the project's code printed or returned has been through `map`. No verdict is
 * computed from those texts, so they can be redacted or withheld.
 */
export function mapSaid(change: Change, map: MapText): Change {
  const { tries, analysis } = change;
  return {
    ...change,
    tries: tries.map((each, at) => mapTry(each, `/tries/${at}`, map)),
    ...(analysis && { analysis: mapAnalysis(analysis, map) }),
  };
}

function mapTry(each: SuiteTry, place: string, map: MapText): SuiteTry {
  const { end, outputs } = each;
  return {
    ...mapFields(each, ['log', 'problem'], place, map),
    end: end.kind === 'fault' ? mapFields(end, ['detail'], `${place}/end`, map) : end,
    outputs: outputs.map((output, at) => mapFields(output, ['text'], `${place}/outputs/${at}`, map)),
  };
}

export function mapAnalysis(analysis: Analysis, map: MapText): Analysis {
  const mapList = <T extends { difference?: Difference; note?: string }>(list: T[], name: string): T[] =>
    list.map((each, at) => {
      const place = `/analysis/${name}/${at}`;
      const difference =
        each.difference && mapFields(each.difference, ['call', 'without', 'with', 'test'], `${place}/difference`, map);
      return { ...mapFields(each, ['note'], place, map), ...(difference && { difference }) };
    });
  return {
    ...analysis,
    searches: mapList(analysis.searches, 'searches'),
    changes: mapList(analysis.changes, 'changes'),
  };
}

function mapFields<T extends object>(record: T, fields: (keyof T & string)[], place: string, map: MapText): T {
  const mapped = fields.flatMap((field) => {
    const text = record[field];
    return text && typeof text === 'string' ? [[field, map(text, `${place}/${field}`)]] : [];
  });
  return { ...record, ...Object.fromEntries(mapped) };
}
