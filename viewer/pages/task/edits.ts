import { canonicalJson } from '../../../shared/digest.ts';
import { type Check, knownChecks, type Task, type Terms } from '../../../shared/formats/task.ts';

const FIELDS: [keyof Terms, string][] = [
  ['title', 'title'],
  ['request', 'request'],
  ['editable', 'editable files'],
  ['function', 'function to repair'],
  ['setup', 'setup'],
  ['api', 'API'],
  ['decision', 'expected decision'],
  ['image', 'image'],
  ['limits', 'limits'],
];

function differ(a: unknown, b: unknown): boolean {
  return canonicalJson(a ?? null) !== canonicalJson(b ?? null);
}

function compareItems(noun: string, before: Map<string, unknown>, after: Map<string, unknown>): string[] {
  const kinds: [string, string[]][] = [
    ['added', [...after.keys()].filter((id) => !before.has(id))],
    ['removed', [...before.keys()].filter((id) => !after.has(id))],
    ['changed', [...after.keys()].filter((id) => before.has(id) && differ(before.get(id), after.get(id)))],
  ];
  return kinds.filter(([, ids]) => ids.length > 0).map(([verb, ids]) => `${noun} ${verb}: ${ids.join(', ')}`);
}

/** What was edited between two versions of a task, in sentences. */
export function describeEdits(before: Task, after: Task): string[] {
  const isSealed = !before.hidden || !after.hidden;
  const requirements = ({ terms }: Task) => new Map(terms.requirements.map(({ id, text }) => [id, text]));
  const files = ({ terms }: Task) => new Map(Object.entries(terms.files));
  const checks = (task: Task) => {
    const readable: Check[] = isSealed ? task.terms.examples : knownChecks(task);
    return new Map([...task.terms.outline, ...readable].map((check) => [check.id, check]));
  };
  const edits = [
    ...FIELDS.filter(([field]) => differ(before.terms[field], after.terms[field])).map(
      ([, name]) => `The ${name} changed`,
    ),
    ...compareItems('Requirements', requirements(before), requirements(after)),
    ...compareItems('Files', files(before), files(after)),
    ...compareItems('Checks', checks(before), checks(after)),
    ...(isSealed && before.terms.hidden !== after.terms.hidden ? ['The hidden checks changed, and are withheld'] : []),
  ];
  return edits.length > 0 ? edits : ['Only the salt, or the order of checks or requirements, changed'];
}
