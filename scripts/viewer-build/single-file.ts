import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Plugin } from 'vite';
import { withPolicy } from './policy.ts';

/** The paths of files that a site serves beside its page, and that one file has to carry inside it. */
interface Extras {
  icon: string;
  notices: string;
}

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/** One page that holds its script and styles. `site --single-file` fills in the two markers. */
function toSinglePage(html: string, code: string, style: string, extras: Extras): string {
  // Inside a script element, these two sequences would end it or change how it is parsed, and a NUL would be replaced.
  const script = code.replace(/<(?=\/script|!--)/gi, '\\x3C').replaceAll('\0', '\\x00');
  const icon = `data:image/svg+xml;base64,${readFileSync(extras.icon, 'base64')}`;
  const notices = readFileSync(extras.notices, 'utf8').replaceAll('<', '&lt;');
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

export function singleFile(extras: Extras): Plugin {
  return {
    name: 'single-file',
    enforce: 'post',
    config: () => ({ resolve: { alias: [{ find: /\?worker$/, replacement: '?worker&inline' }] } }),
    generateBundle: {
      // Vite finishes the code's dynamic imports in this same hook.
      order: 'post',
      handler(_options, bundle) {
        const take = (ending: string): string => {
          const [name, file] = Object.entries(bundle).find(([each]) => each.endsWith(ending)) ?? [];
          if (!name || !file) throw new Error(`The single-file build made no ${ending} file.`);
          delete bundle[name];
          return file.type === 'chunk' ? file.code : String(file.source);
        };
        const source = toSinglePage(take('.html'), take('.js'), take('.css'), extras);
        this.emitFile({ type: 'asset', fileName: 'index.html', source });
      },
    },
  };
}
