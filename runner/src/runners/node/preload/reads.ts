import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { resolve } from 'node:path';
import { note } from './run.ts';
import { pathOf, root, settings } from './settings.ts';

type Functions = Record<string, (...values: unknown[]) => unknown>;

const FRAME = /(?:\(|at )(?:async )?((?:file:\/\/)?\/.*?):\d+:\d+\)?$/;
/** A module is read once, for whoever asks first, so that read says nothing of who else uses it. */
const LOADER = /node:internal\/modules|\/node_modules\/(jest-runtime|@jest\/transform|vite|vite-node)\//;

const seen = new Set<string>();

/** Says which of the project's source files opens a watched data file: a test's expected value, or the code's own data. */
export function watchReads(): void {
  if (settings.watched.length === 0) return;
  const watched = new Set(settings.watched);
  const watch = (owner: Functions, name: string): void => {
    const original = owner[name] as Functions[string];
    owner[name] = new Proxy(original, {
      apply(target, self, values) {
        try {
          const file = String(values[0]);
          const path = pathOf(file.startsWith('file:') ? file : resolve(file));
          if (watched.has(path)) noteReader(path);
        } catch {
          // A test may have mocked what this needs, and an error here would fail its own call.
        }
        return Reflect.apply(target, self, values);
      },
    });
  };
  for (const name of ['readFileSync', 'readFile', 'createReadStream']) watch(fs as unknown as Functions, name);
  watch(fs.promises as unknown as Functions, 'readFile');
  syncBuiltinESMExports();
}

function noteReader(path: string): void {
  for (const line of new Error().stack?.split('\n') ?? []) {
    if (LOADER.test(line)) return;
    const file = FRAME.exec(line)?.[1];
    if (!file?.includes(`${root}/`) || file.includes('/node_modules/')) continue;
    const by = pathOf(file);
    if (!seen.has(`${path}\0${by}`)) note({ kind: 'read', path, by });
    seen.add(`${path}\0${by}`);
    return;
  }
}
