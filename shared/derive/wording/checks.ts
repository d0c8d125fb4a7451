// How every prompt words a check. Pages and the terminal have words of their own, which may change. These may not.
import type { HttpRequest, Observation } from '../../formats/observation.ts';
import type { Check, ExchangeStep, HttpStep, Terms } from '../../formats/task.ts';
import { isSameCall } from '../../judge/exchange.ts';
import { requestMismatches, toRequestLine } from '../../judge/http.ts';
import { changedInput } from '../../judge/status.ts';
import { formatText } from '../../judge/values/format.ts';

const REASONS: Record<string, string> = {
  'as-expected': 'as expected',
  'wrong-value': 'wrong value',
  exception: 'exception',
  'wrong-api-call': 'wrong API call',
  'wrong-sleep': 'wrong sleep',
  'input-changed': 'input changed',
  time: 'time limit',
  memory: 'memory limit',
  'output-limit': 'output limit',
  exit: 'exit',
  'busy-host': 'the host was too busy',
  'sandbox-lost': 'the sandbox was lost',
  'spawn-uncertain': 'the sandbox did not confirm its start',
  interrupted: 'interrupted',
  harness: 'the harness failed',
};

export function reasonOf(reason: string): string {
  return REASONS[reason] ?? reason;
}

/** A public check's input and what it expects. */
export function exampleOf(terms: Terms, check: Check): string {
  const traffic = trafficRows(terms, check).map(({ expected, answer }) => `\n  ${expected} -> ${answer}`);
  return [
    labelled('Input', describeInput(check)),
    ...(traffic.length > 0 ? [`Makes exactly these calls:${traffic.join('')}`] : []),
    labelled('Expected', describeExpected(check)),
  ].join('\n');
}

export function labelled(label: string, text: string): string {
  return text.includes('\n') ? `${label}:\n${text.replace(/^/gm, '  ')}` : `${label}: ${text}`;
}

/** A check's input, as the Python or the command that it runs. */
function describeInput(check: Check): string {
  const program = `python ${check.run}${check.stdin ? ` with input ${formatText(check.stdin)}` : ''}`;
  return [check.setup?.trim(), check.call ?? program].filter(Boolean).join('\n');
}

function describeExpected(check: Check): string {
  const message = check.message === undefined ? '' : `: ${check.message}`;
  const parts = [
    check.returns,
    check.raises !== undefined && `raises ${check.raises}${message}`,
    check.prints !== undefined && `prints ${formatText(check.prints)}`,
    check.sleeps && `sleeps [${check.sleeps.join(', ')}]`,
    check.unchanged?.length && `leaves ${check.unchanged.join(', ')} unchanged`,
  ];
  return parts.filter(Boolean).join('\n');
}

export function describeObserved(check: Check, observation: Observation): string {
  const changed = observation.watched?.find(({ name }) => name === changedInput(check, observation));
  const parts = [
    describeEnding(check, observation),
    check.prints !== undefined && `prints ${formatText(observation.stdout?.text ?? '')}`,
    check.sleeps && `sleeps [${(observation.sleeps ?? []).join(', ')}]`,
    changed && `changes ${changed.name} from ${changed.before} to ${changed.after}`,
  ];
  return parts.filter(Boolean).join('\n');
}

function describeEnding(check: Check, { end }: Observation): string {
  switch (end.kind) {
    case 'returned':
      return end.value;
    case 'raised': {
      const place = end.file === undefined ? '' : ` (${end.file}, line ${end.line})`;
      const phase = end.phase === 'setup' ? ' during setup' : '';
      return `raises ${end.types[0]}${phase}${end.message && `: ${end.message}`}${place}`;
    }
    case 'exited':
      return check.run !== undefined && end.code === 0 ? '' : `exits with status ${end.code}`;
    case 'limit':
      return `exceeds the ${end.limit} limit`;
    case 'stopped':
      return 'stopped at an unexpected call';
    case 'fault':
      return `not observed: ${reasonOf(end.fault)} (${end.detail})`;
  }
}

/** One place in a check's sequence of API calls or HTTP requests. */
interface TrafficRow {
  expected?: string;
  /** What the host answers to the expected call. */
  answer?: string;
  made?: string;
  same: boolean;
  /** How they differ, and the nearest expected request where that is another one. */
  note?: string;
}

/** The calls and requests that were made, beside those expected. Without an observation, the expected ones alone. */
export function trafficRows(terms: Terms, check: Check, observation?: Observation): TrafficRow[] {
  const { exchange = [], http = [] } = check;
  const { calls = [], requests = [] } = observation ?? {};
  const callRows = Array.from({ length: Math.max(exchange.length, calls.length) }, (_, index): TrafficRow => {
    const [step, made] = [exchange[index], calls[index]];
    const same = step !== undefined && made !== undefined && isSameCall(terms.api ?? [], step.call, made);
    return { expected: step?.call, answer: step && describeReturn(step), made, same };
  });
  const requestRows = Array.from({ length: Math.max(http.length, requests.length) }, (_, index) =>
    toRequestRow(http, http[index], requests[index]),
  );
  return [...callRows, ...requestRows];
}

function toRequestRow(steps: HttpStep[], step: HttpStep | undefined, request: HttpRequest | undefined): TrafficRow {
  const body = step?.request_json ?? step?.request_body;
  const row = { expected: step && withBody(step.request, body), answer: step && describeResponse(step) };
  if (!request) return { ...row, same: false };
  const made = withBody(toRequestLine(request), request.body);
  const mismatches = step ? requestMismatches(step, request) : ['no further request was expected'];
  if (mismatches.length === 0) return { ...row, made, same: true };
  const distance = (each: HttpStep): number => requestMismatches(each, request).length;
  const [nearest] = [...(step ? [step] : []), ...steps].sort((a, b) => distance(a) - distance(b));
  const hint =
    nearest && nearest !== step ? [`nearest expected: ${nearest.request} (step ${steps.indexOf(nearest) + 1})`] : [];
  return { ...row, made, same: false, note: [...mismatches, ...hint].join('; ') };
}

function withBody(line: string, body: string | undefined): string {
  return body ? `${line} ${body}` : line;
}

function describeReturn(step: ExchangeStep): string {
  return step.raises === undefined ? (step.returns ?? 'None') : `raises ${step.raises}`;
}

function describeResponse(step: HttpStep): string {
  if (step.raises !== undefined) return `raises ${step.raises}`;
  const headers = Object.entries(step.headers ?? {}).map(([name, value]) => ` [${name}: ${value}]`);
  return withBody(`${step.status ?? 200}${headers.join('')}`, step.json ?? step.body);
}
