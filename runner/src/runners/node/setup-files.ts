import { posix } from 'node:path';
import { textsOf } from '../../environments/dependencies.ts';
import type { Snapshot } from '../../system/repository.ts';

const HOLDS_SETTINGS = /(^|\/)(package\.json|(jest|vitest|vite|ava)\.[\w.]*config\.\w+|\.mocharc[\w.]*)$/;
const SETUP = /\b(?:setupFiles\w*|global(?:Setup|Teardown)|testEnvironment)["']?\s*:\s*(\[[^\]]*\]|.*)/g;
/** In package.json these words mean other things, such as a condition of `exports`. */
const MOCHA_SETUP = /\b(?:require|file)["']?\s*:\s*(\[[^\]]*\]|.*)/g;

/** Those of some files that a runner's settings load ahead of the tests. */
export async function setupFiles(paths: string[], project: Snapshot): Promise<string[]> {
  const scripts = paths.filter((path) => /\.[cm]?[jt]sx?$/.test(path));
  const isAbove = (holder: string): boolean =>
    scripts.some((path) => !posix.relative(`/${posix.dirname(holder)}`, `/${path}`).startsWith('..'));
  const holders = project.entries.map(({ path }) => path).filter((path) => HOLDS_SETTINGS.test(path) && isAbove(path));
  const named = [...(await textsOf(project, holders))].flatMap(([holder, text]) => {
    const values = [...text.matchAll(holder.includes('.mocharc') ? MOCHA_SETUP : SETUP)].map(([, value]) => value);
    const words = values.join(' ').match(/[\w./<>-]+/g) ?? [];
    return words.map((word) => posix.join(holder, '..', word.replace('<rootDir>', '.')));
  });
  return scripts.filter((path) => named.includes(path) || named.includes(path.replace(/\.\w+$/, '')));
}
