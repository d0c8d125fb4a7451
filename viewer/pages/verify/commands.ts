import { html, type TemplateResult } from 'lit';
import { percentDecoded } from '../../../shared/text.ts';
import { folderOf } from '../../data/location.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { counted } from '../../ui/format.ts';
import { commandLine, shellWord } from '../../ui/pd-command.ts';

/** The folder's name vouches for the manifest, the manifest for SHA256SUMS, and that for the other files. */
const CHECK_SUMS = `echo "$(basename "$PWD")  manifest.json" | sha256sum -c &&
grep -A2 '"name": "SHA256SUMS"' manifest.json | grep "$(sha256sum SHA256SUMS | cut -c1-64)" &&
if [ ! -e hidden.json ] && [ ! -e disclosed.txt ] && grep -q '"seal"' manifest.dsse.json
then grep -v ' hidden.json$' SHA256SUMS; else cat SHA256SUMS; fi | sha256sum -c`;

/** What a command calls this evidence. A browser never learns a dropped file's path, only its name. */
function placeOf({ location: evidence, dropped }: EvidenceStore): { word: string; where: string } {
  if (evidence.kind === 'url') return { word: new URL('.', location.href).href, where: '' };
  if (evidence.kind === 'files' && folderOf([...evidence.files.keys()]) === null) {
    return { word: '.', where: 'Run patchdesk in the folder that holds the files that you dropped.' };
  }
  const name = dropped ?? (percentDecoded(location.pathname.split('/').at(-1) ?? '') || 'index.html');
  const holds = dropped === null ? 'this page’s file' : 'what you dropped';
  return { word: `./${name}`, where: `Run patchdesk in the folder that holds ${holds}.` };
}

function describeKeys(pinned: string[], signers: string[]): string {
  if (pinned.length === 0) return 'It accepts any signer until you pin a key above.';
  const others = signers.filter((signer) => !pinned.includes(signer)).length;
  return others === 0
    ? 'It accepts only the keys that you pinned.'
    : `It will fail, because you have not pinned ${counted(others, 'key')} that signed this evidence.`;
}

export function renderCommands(store: EvidenceStore, signers: string[]): TemplateResult {
  const { word, where } = placeOf(store);
  const keys = store.pinned.map((key) => ` --key ${key}`).join('');
  return html`
    <p class="prose muted">A host could serve a viewer that lies, and these commands need none. ${where}</p>
    ${store.site.guarded && store.dropped === null ? html`<p class="muted">These commands have no token, so they read only what is published.</p>` : ''}
    ${commandLine(`Answer the five questions. ${describeKeys(store.pinned, signers)}`, `patchdesk verify ${shellWord(word)}${keys}`)}
    ${commandLine('Execute every recorded proposal again, with no model call, and compare:', `patchdesk replay ${shellWord(word)}`)}
    ${commandLine('With no patchdesk at all, run this in a bundle’s folder. It shows that the files are intact, and checks no signature:', CHECK_SUMS)}
  `;
}
