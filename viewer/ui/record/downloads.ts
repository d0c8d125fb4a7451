import { html, type TemplateResult } from 'lit';
import type { BundleReport } from '../../../shared/evidence/reports.ts';
import type { Verified } from '../../data/open-record.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { download } from '../download.ts';
import { short } from '../format.ts';
import { icon } from '../icons.ts';
import { shellWord } from '../pd-command.ts';

export function downloadName(subject: string, bundle: string, ending: string): string {
  return `${subject.slice(0, 60)}-${short(bundle)}${ending}`.replace(/[^\w.-]+/g, '-').replace(/^[.-]+/, '');
}

export function offer(label: string, about: unknown, save: (() => unknown) | null, isFirst = false): TemplateResult {
  return html`<li class="offer padded">
    <button class="button ${isFirst ? 'primary' : ''}" ?disabled=${!save} @click=${save}>${icon('download')} ${label}</button>
    <div class="muted">${about}</div>
  </li>`;
}

export function offerBundle(report: BundleReport, name: string): TemplateResult {
  const save = async (): Promise<void> => {
    const { toZip } = await import('../../../shared/evidence/bundle/zip.ts');
    download(name, await toZip(report));
  };
  return offer('Download bundle', 'The whole signed record as a zip, which anyone can verify.', save);
}

/** The command that replays a bundle: from its host where that needs no token, or else from its zip. */
export function offerReplay(
  store: EvidenceStore,
  { kind, bundle }: Verified,
  zip: string,
  needsProject: boolean,
): TemplateResult {
  const isOnHost = store.location.kind === 'url' && !store.site.guarded;
  const target = isOnHost ? `${new URL('.', location.href)}#/${kind}/${bundle}` : zip;
  return html`<li class="padded stack tight">
    <span class="muted">${describeReplay(isOnHost, needsProject)}</span>
    <pd-command .text=${`patchdesk replay ${shellWord(target)}${needsProject ? ' --repo .' : ''}`}></pd-command>
  </li>`;
}

function describeReplay(isOnHost: boolean, needsProject: boolean): string {
  const where = needsProject
    ? `${isOnHost ? 'in' : 'save the bundle in'} a clone of the project${isOnHost ? ',' : ', and there'}`
    : isOnHost
      ? ''
      : 'download the bundle, and beside it';
  return `To execute the checks again on your own machine, with no model call, ${where && `${where} `}run:`;
}
