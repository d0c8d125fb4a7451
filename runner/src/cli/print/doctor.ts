import { PROBE_LABELS } from '../../../../shared/present/reasons.ts';
import type { Examination } from '../../sandbox/doctor/examine.ts';
import { type Diagnosis, OLDEST_NODE } from '../diagnosis.ts';
import { formatTable } from './table.ts';

export function describeDiagnosis({ runner, node, keys, budget, sandboxes }: Diagnosis): string {
  const age = node.supported ? '' : ` This Node is too old: install ${OLDEST_NODE} or later.`;
  const ceiling = budget.ceilingUsd === null ? 'no ceiling' : `a ceiling of $${budget.ceilingUsd}`;
  const places = { environment: 'set in the environment', '.env': 'set in .env' };
  const keyRows = keys.map(({ provider, variable, source }) => [
    provider,
    variable,
    source ? places[source] : 'not set',
  ]);
  return [
    `patchdesk ${runner} on Node ${node.version}, ${node.platform}.${age}`,
    formatTable([['provider', 'key', ''], ...keyRows]),
    `Budget: $${budget.countedUsd} counted in this folder, with ${ceiling}.`,
    ...sandboxes.map(describeExamination),
  ].join('\n\n');
}

function describeExamination(examination: Examination): string {
  const { sandbox } = examination;
  if (examination.state === 'absent') return `Sandbox ${sandbox}: not at hand, as ${examination.why}.`;
  if (examination.state === 'broken') return `Sandbox ${sandbox}: does not work. ${examination.why}`;
  const { runtime, probes } = examination;
  const parts = [`Python ${runtime.python}`, runtime.engine, ...(runtime.image ? [`image ${runtime.image}`] : [])];
  const rows = probes.map(({ title, result, detail }) => [title, PROBE_LABELS[result], detail]);
  return `Sandbox ${sandbox}: ${parts.join(', ')}\n${formatTable([['probe', 'result', 'detail'], ...rows])}`;
}
