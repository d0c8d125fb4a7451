import { html, type TemplateResult } from 'lit';
import type { Probe, ProbeReport } from '../../../shared/formats/probes.ts';
import { count, counted, moment } from '../../ui/format.ts';
import { runtimeWords } from '../../ui/runtime.ts';
import { type Look, status } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';

const LOOKS: Record<Probe['result'], Look> = {
  held: ['good', 'passed'],
  leaked: ['bad', 'failed'],
  inconclusive: ['warn', 'warning'],
};

function renderProbe({ title, result, control, detail }: Probe): TemplateResult {
  return html`<tr>
    <th scope="row">
      ${visible(title, 200)}
      <div class="small muted">${visible(detail, 400)}${control ? '' : ' Its positive control did not work.'}</div>
    </th>
    <td class="number">${status(LOOKS[result], result)}</td>
  </tr>`;
}

function renderReport({ at, runtime, probes }: ProbeReport): TemplateResult {
  const held = probes.filter(({ result }) => result === 'held').length;
  return html`<details class="folded flush" ?open=${held < probes.length}>
    <summary>
      ${count(held)} of ${counted(probes.length, 'probe')} held on ${visible(runtimeWords(runtime), 200)}
      <span class="muted">${moment(at)}</span>
    </summary>
    <table class="table"><tbody>${probes.map(renderProbe)}</tbody></table>
  </details>`;
}

/** The published attempts to break out of each sandbox. */
export function renderProbes(reports: ProbeReport[]): TemplateResult {
  if (reports.length === 0) {
    return html`<p class="muted">No isolation probes are published here. <code>patchdesk doctor --save</code> records them.</p>`;
  }
  return html`<p class="prose">A probe is code that tries to reach what the sandbox should keep from it.</p>
    <div class="card divided">${reports.map(renderReport)}</div>`;
}
