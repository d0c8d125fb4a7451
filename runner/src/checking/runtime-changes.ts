import { groupBy } from '../../../shared/collections.ts';
import type { Runtime } from '../../../shared/formats/observation.ts';

const FIELDS = ['sandbox', 'python', 'engine', 'imageDigest', 'harness'] as const;

interface RuntimeChange {
  field: (typeof FIELDS)[number];
  recorded: string;
  now: string;
}

/** A record's words must not start a line of their own. */
const shorten = (text = 'none'): string => text.replace(/([0-9a-f]{12})[0-9a-f]{52}/, '$1').replaceAll('\n', ' ');

export function runtimeChanges(recorded: Runtime | undefined, now: Runtime): RuntimeChange[] {
  if (!recorded) return [];
  return FIELDS.filter((field) => recorded[field] !== now[field]).map((field) => ({
    field,
    recorded: shorten(recorded[field]),
    now: shorten(now[field]),
  }));
}

/** Says each change once, however many runs have it. */
export function describeRuntimeChanges(changes: RuntimeChange[]): string {
  const lines = [...groupBy(changes, ({ field, now }) => `${field} ${now}`).values()].map((group) => {
    const [{ field, now }] = group;
    return `  ${field} ${[...new Set(group.map(({ recorded }) => recorded))].join(' or ')} then, ${now} now`;
  });
  return ['The runtime differs from the recorded one:', ...lines].join('\n');
}
