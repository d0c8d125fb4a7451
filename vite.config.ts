import { fileURLToPath } from 'node:url';
import { build, defineConfig, type Plugin, type UserConfig } from 'vite';
import { withPolicy } from './scripts/viewer-build/policy.ts';
import { singleFile } from './scripts/viewer-build/single-file.ts';

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

const SINGLE_FILE = 'single-file';
const NOTICES = 'third-party-notices.txt';

function site(): Plugin {
  const kinds = ['script', 'style', 'img', 'media', 'connect', 'worker'];
  return {
    name: 'site',
    apply: 'build',
    transformIndexHtml: {
      order: 'post',
      // Without `crossorigin`, the stylesheet loads from disk too, where the page has only itself to explain.
      handler: (html) =>
        withPolicy(
          html.replace('rel="stylesheet" crossorigin', 'rel="stylesheet"'),
          Object.fromEntries(kinds.map((kind) => [`${kind}-src`, "'self'"])),
        ),
    },
    async closeBundle() {
      await build({ configFile: fileURLToPath(import.meta.url), mode: SINGLE_FILE, logLevel: 'warn' });
    },
  };
}

export default defineConfig(({ mode }): UserConfig => {
  const isSingle = mode === SINGLE_FILE;
  const output = isSingle ? { codeSplitting: false } : {};
  const extras = { icon: path('public/icon.svg'), notices: path(`runner/dist/viewer/${NOTICES}`) };
  return {
    root: path('viewer'),
    publicDir: path('public'),
    base: './',
    plugins: [isSingle ? singleFile(extras) : site()],
    worker: { format: isSingle ? 'iife' : 'es', rolldownOptions: { output } },
    build: {
      outDir: path(isSingle ? 'runner/dist/viewer-single' : 'runner/dist/viewer'),
      emptyOutDir: true,
      copyPublicDir: !isSingle,
      cssCodeSplit: false,
      // The table of what each page preloads would be part of the first page's script.
      modulePreload: false,
      license: isSingle ? false : { fileName: NOTICES },
      reportCompressedSize: false,
      chunkSizeWarningLimit: 1000,
      // On a busy machine, the bundler would print a table of its own timings in the middle of `npm start`.
      rolldownOptions: { output, checks: { bundlerTimings: false } },
    },
  };
});
