// Adds to runner/dist what a package needs beyond code: the evidence that `demo` shows, and third-party notices.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import manifest from '../runner/package.json' with { type: 'json' };
import { BUNDLED } from './bundled.ts';

const root = fileURLToPath(new URL('../', import.meta.url));
const dist = join(root, 'runner/dist');
const NOTICES = 'third-party-notices.txt';

function noticeOf(name: string): string {
  const folder = join(root, 'node_modules', name);
  const { version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  const text = file
    ? readFileSync(join(folder, file), 'utf8').trim()
    : 'Its package names the licence and holds no copy.';
  return `## ${name} - ${version} (${license})\n\n${text}\n`;
}

rmSync(join(dist, 'evidence'), { recursive: true, force: true });
if (existsSync(join(root, 'evidence'))) cpSync(join(root, 'evidence'), join(dist, 'evidence'), { recursive: true });

writeFileSync(
  join(dist, NOTICES),
  [
    '# Third-party notices\n',
    `The viewer holds code from the packages in viewer/${NOTICES}. The runner holds code from`,
    `${BUNDLED.join(', ')}. npm installs all the packages below beside it, each with its own`,
    'dependencies. Pyodide includes CPython, under the PSF licence.\n',
    ...Object.keys(manifest.dependencies).map(noticeOf),
  ].join('\n'),
);
