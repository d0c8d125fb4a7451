import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build, defineConfig, type Plugin, type UserConfig } from 'vite';

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

const SINGLE_FILE = 'single-file';
const NOTICES = 'third-party-notices.txt';

/** A static host sends no headers of ours, so the policy is a meta element, placed before all that it governs. */
function withPolicy(html: string, allowed: Record<string, string>): string {
  const directives = { 'default-src': "'none'", 'base-uri': "'none'", 'form-action': "'none'", ...allowed };
  const policy = Object.entries(directives).map((directive) => directive.join(' '));
  const charset = '<meta charset="utf-8">';
  return html.replace(
    charset,
    `${charset}\n    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">`,
  );
}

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

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/** One page that holds its script and styles. `site --single-file` fills in the two markers. */
function toSinglePage(html: string, code: string, style: string): string {
  // Inside a script element, these two sequences would end it or change how it is parsed.
  const script = code.replace(/<(?=\/script|!--)/gi, '\\x3C');
  const icon = `data:image/svg+xml;base64,${readFileSync(path('public/icon.svg'), 'base64')}`;
  const notices = readFileSync(path(`runner/dist/viewer/${NOTICES}`), 'utf8').replaceAll('<', '&lt;');
  const inert = (id: string, text: string): string => `<script type="text/plain" id="${id}">${text}</script>\n`;
  const data =
    inert('evidence', '%PATCHDESK_EVIDENCE%') + inert('site', '%PATCHDESK_SITE%') + inert('notices', notices);
  const allowed = {
    'script-src': hashOf(script),
    'style-src': hashOf(style),
    'img-src': 'data:',
    'worker-src': 'blob:',
  };
  return withPolicy(html, allowed)
    .replace(/\s*<script type="module".*<\/script>|\s*<link rel="stylesheet".*>/g, '')
    .replace(/href="[^"]*icon\.svg"/, `href="${icon}"`)
    .replace('</head>', () => `<style>${style}</style>\n</head>`)
    .replace('</body>', () => `${data}<script type="module">${script}</script>\n</body>`);
}

function singleFile(): Plugin {
  return {
    name: SINGLE_FILE,
    enforce: 'post',
    config: () => ({ resolve: { alias: [{ find: /\?worker$/, replacement: '?worker&inline' }] } }),
    generateBundle(_options, bundle) {
      const take = (ending: string): string => {
        const [name, file] = Object.entries(bundle).find(([each]) => each.endsWith(ending)) ?? [];
        if (!name || !file) throw new Error(`The single-file build made no ${ending} file.`);
        delete bundle[name];
        return file.type === 'chunk' ? file.code : String(file.source);
      };
      const source = toSinglePage(take('.html'), take('.js'), take('.css'));
      this.emitFile({ type: 'asset', fileName: 'index.html', source });
    },
  };
}

export default defineConfig(({ mode }): UserConfig => {
  const isSingle = mode === SINGLE_FILE;
  const output = isSingle ? { codeSplitting: false } : {};
  return {
    root: path('viewer'),
    publicDir: path('public'),
    base: './',
    plugins: [isSingle ? singleFile() : site()],
    worker: { format: isSingle ? 'iife' : 'es', rolldownOptions: { output } },
    build: {
      outDir: path(isSingle ? 'runner/dist/viewer-single' : 'runner/dist/viewer'),
      emptyOutDir: true,
      copyPublicDir: !isSingle,
      cssCodeSplit: false,
      modulePreload: isSingle ? false : { polyfill: false },
      license: isSingle ? false : { fileName: NOTICES },
      reportCompressedSize: false,
      chunkSizeWarningLimit: 1000,
      rolldownOptions: { output },
    },
  };
});
