import { existsSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { groupBy } from '../../../../shared/collections.ts';
import { excerpt } from '../../../../shared/text.ts';
import { assertImageName } from '../../sandbox/docker/images.ts';
import { assertVacant, writeFolderAtomically } from '../../system/atomic.ts';
import { isRemote } from '../../system/clones.ts';
import { InputError } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';
import { suggestNearest } from '../../system/nearest.ts';
import { readInstances } from './instances.ts';
import { outsideHostsOf } from './outside.ts';
import { planOf } from './planning.ts';
import { toTaskFiles } from './task.ts';

export interface ImportFlags {
  out: string;
  /** Each is `OWNER/NAME=PATH`. */
  repo?: string[];
  /** Each is `OWNER/NAME=IMAGE`, or an image for all other repositories. */
  image?: string[];
}

export interface Imported {
  tasks: { id: string; repo: string; checks: number; listsFromReference?: true; outsideHosts?: string[] }[];
  leftOut: { id: string; repo: string; reason: string }[];
}

const EVERY_REPOSITORY = '';

/** Writes one task folder for each instance that a runner can judge, or none at all. */
export async function importInstances(path: string, flags: ImportFlags): Promise<Imported> {
  const instances = await readInstances(path);
  const known = [...new Set(instances.map(({ repo }) => repo))];
  const [clones, images] = [byRepository('--repo', flags.repo, known), byRepository('--image', flags.image, known)];
  if (clones.has(EVERY_REPOSITORY)) throw new InputError('--repo takes OWNER/NAME=PATH, such as sympy/sympy=../sympy.');
  for (const clone of clones.values()) {
    if (!isRemote(clone) && !existsSync(clone))
      throw new InputError(`--repo: there is no folder ${clone}. Correct the path.`);
  }
  for (const image of images.values()) assertImageName(image);
  assertVacant(flags.out);
  const imported: Imported = { tasks: [], leftOut: [] };
  const files: [string, string][] = [];
  for (const instance of instances) {
    const { instance_id: id, repo, FAIL_TO_PASS, PASS_TO_PASS } = instance;
    const plan = planOf(instance);
    if ('leftOut' in plan) {
      imported.leftOut.push({ id, repo, reason: plan.leftOut });
      continue;
    }
    const clone = clones.get(repo);
    const repository = clone && !isRemote(clone) ? relative(resolve(flags.out, id), clone).split(sep).join('/') : clone;
    const image = images.get(repo) ?? images.get(EVERY_REPOSITORY);
    for (const [name, text] of toTaskFiles(instance, plan, { repository, image })) files.push([`${id}/${name}`, text]);
    const outsideHosts = outsideHostsOf(instance);
    imported.tasks.push({
      ...{ id, repo, checks: FAIL_TO_PASS.length + PASS_TO_PASS.length },
      ...(FAIL_TO_PASS.length === 0 && { listsFromReference: true }),
      ...(outsideHosts.length > 0 && { outsideHosts }),
    });
  }
  if (imported.tasks.length === 0) {
    throw new InputError([`${path}: none of its instances can be run.`, ...describeImport(imported)].join('\n'));
  }
  writeFolderAtomically(flags.out, files);
  return imported;
}

/** What a user should know before running the tasks, or comparing a score with the benchmark's. */
export function describeImport({ tasks, leftOut }: Imported): string[] {
  const idsOf = (some: { id: string }[]): string => some.map(({ id }) => id).join(', ');
  const section = <T extends { id: string }>(some: T[], heading: string, causeOf: (each: T) => string): string[] => {
    const lines = [...groupBy(some, causeOf)].map(([cause, group]) => `  ${cause}: ${idsOf(group)}`);
    return some.length > 0 ? [`${heading} (${some.length}):`, ...lines] : [];
  };
  return [
    ...section(leftOut, 'Left out', ({ reason }) => reason),
    ...section(
      tasks.filter(({ outsideHosts }) => outsideHosts),
      'Will end as error, because the tests need an outside host and get no network',
      ({ outsideHosts = [] }) => outsideHosts.join(', and '),
    ),
    ...section(
      tasks.filter(({ listsFromReference }) => listsFromReference),
      'The reference will show which tests must pass',
      () => 'FAIL_TO_PASS is empty',
    ),
  ];
}

function byRepository(flag: string, given: string[] = [], known: string[]): Map<string, string> {
  const values = new Map<string, string>();
  for (const text of given) {
    const [, repo = EVERY_REPOSITORY, value = ''] = /^(?:([^=]*)=)?(.*)$/s.exec(text) ?? [];
    if (!value) throw new InputError(`${flag} ${excerpt(text, 80)}: its value is missing.`);
    if (values.has(repo)) throw new InputError(`${flag} is given twice for ${repo || 'all repositories'}. Keep one.`);
    if (repo && !known.includes(repo))
      notify(`${flag}: no instance is of ${excerpt(repo, 80)}.${suggestNearest(repo, known)}`);
    values.set(repo, value);
  }
  return values;
}
