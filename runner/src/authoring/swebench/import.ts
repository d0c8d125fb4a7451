import { existsSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { excerpt } from '../../../../shared/text.ts';
import { assertImageName } from '../../sandbox/docker/images.ts';
import { assertVacant, writeFolderAtomically } from '../../system/atomic.ts';
import { isRemote } from '../../system/clones.ts';
import { InputError } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';
import { suggestNearest } from '../../system/nearest.ts';
import { readInstances } from './instances.ts';
import { toTaskFiles } from './task.ts';

export interface ImportFlags {
  out: string;
  /** Each is `OWNER/NAME=PATH`. */
  repo?: string[];
  /** Each is `OWNER/NAME=IMAGE`, or an image for all other repositories. */
  image?: string[];
}

const EVERY_REPOSITORY = '';

/** Writes one task folder for each instance, or none at all. */
export async function importInstances(
  path: string,
  flags: ImportFlags,
): Promise<{ id: string; repo: string; checks: number }[]> {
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
  const files = instances.flatMap((instance) => {
    const { instance_id: id, repo } = instance;
    const clone = clones.get(repo);
    const repository = clone && !isRemote(clone) ? relative(resolve(flags.out, id), clone).split(sep).join('/') : clone;
    const image = images.get(repo) ?? images.get(EVERY_REPOSITORY);
    return toTaskFiles(instance, { repository, image }).map(([name, text]): [string, string] => [
      `${id}/${name}`,
      text,
    ]);
  });
  writeFolderAtomically(flags.out, files);
  return instances.map((each) => ({
    id: each.instance_id,
    repo: each.repo,
    checks: each.FAIL_TO_PASS.length + each.PASS_TO_PASS.length,
  }));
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
