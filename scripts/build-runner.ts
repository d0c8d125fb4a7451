import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BuildOptions, build, type OutputOptions } from 'rolldown';
import manifest from '../runner/package.json' with { type: 'json' };
import { BUNDLED } from './bundled.ts';

const runner = fileURLToPath(new URL('../runner/', import.meta.url));
const installed = Object.keys(manifest.dependencies).filter((name) => !BUNDLED.includes(name));

function bundle(input: BuildOptions['input'], output: OutputOptions = {}, target = 'node20') {
  return build({
    cwd: runner,
    input,
    platform: 'node',
    transform: { target },
    external: (id) => installed.some((name) => id === name || id.startsWith(`${name}/`)),
    write: false,
    output: { comments: false, ...output },
  });
}

const results = await Promise.all([
  bundle(
    { cli: 'src/cli/main.ts', action: 'src/cli/action/main.ts', index: 'src/index.ts' },
    {
      chunkFileNames: 'chunks/[name]-[hash].js',
      // What a verdict needs is kept in two files. As a hundred, it takes 0.1 s longer to load.
      codeSplitting: {
        groups: [
          { name: 'gate', test: /src[\\/]gate[\\/]gate\.ts$/ },
          { name: 'print', test: /cli[\\/](print[\\/]change|terminal)\.ts$/ },
        ],
      },
    },
  ),
  // Each of these runs as a process, a thread or a realm of its own, so it becomes one self-contained file.
  bundle('src/sandbox/wasm/wasm-process.entry.ts'),
  bundle('src/sandbox/wasm/wasm-thread.entry.ts'),
  bundle('src/sandbox/wasm/realm/wasm-realm.entry.ts', { format: 'iife' }),
  // This one runs in the project's own Node, which may be an old one.
  bundle(
    'src/runners/node/preload/main.ts',
    { format: 'cjs', strict: true, entryFileNames: 'node-reporter.cjs' },
    'node16',
  ),
]);

// Files are replaced whole, chunks first, so that a command that is running never loads half a build.
const chunks = results.flatMap(({ output }) => output).filter((file) => file.type === 'chunk');
for (const { fileName, code } of chunks.toSorted((a, b) => Number(a.isEntry) - Number(b.isEntry))) {
  const path = join(runner, 'dist', fileName);
  if (existsSync(path) && readFileSync(path, 'utf8') === code) continue;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, code, { mode: code.startsWith('#!') ? 0o755 : 0o644 });
  renameSync(`${path}.${process.pid}`, path);
}
