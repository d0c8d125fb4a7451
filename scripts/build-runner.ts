import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BuildOptions, build } from 'esbuild';
import manifest from '../runner/package.json' with { type: 'json' };
import { BUNDLED } from './bundled.ts';

const runner = fileURLToPath(new URL('../runner/', import.meta.url));

const common = {
  absWorkingDir: runner,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  external: Object.keys(manifest.dependencies).filter((name) => !BUNDLED.includes(name)),
  outdir: 'dist',
  write: false,
  logLevel: 'warning',
} satisfies BuildOptions;

const results = await Promise.all([
  build({
    ...common,
    entryPoints: { cli: 'src/cli/main.ts', action: 'src/cli/action/main.ts', index: 'src/index.ts' },
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
  }),
  // Each `*.entry.ts` runs as a process or thread of its own, so it becomes one self-contained file in `dist/`.
  build({ ...common, entryPoints: ['src/**/*.entry.ts'], entryNames: '[name]', logLevel: 'error' }),
  // This one runs in the project's own Node, which may be an old one.
  build({
    ...common,
    entryPoints: { 'node-reporter': 'src/runners/node/preload/main.ts' },
    format: 'cjs',
    target: 'node16',
    outExtension: { '.js': '.cjs' },
  }),
]);

// Files are replaced whole, chunks first, so that a command that is running never loads half a build.
const files = results.flatMap((result) => result.outputFiles);
for (const file of files.sort((a, b) => Number(b.path.includes('chunks')) - Number(a.path.includes('chunks')))) {
  if (existsSync(file.path) && readFileSync(file.path, 'utf8') === file.text) continue;
  mkdirSync(dirname(file.path), { recursive: true });
  writeFileSync(`${file.path}.${process.pid}`, file.contents, { mode: file.text.startsWith('#!') ? 0o755 : 0o644 });
  renameSync(`${file.path}.${process.pid}`, file.path);
}
