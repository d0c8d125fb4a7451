import type { ExchangeStep, HttpStep } from '../../../shared/formats/task.ts';

/** What the harness is told when it makes the call that a step expects. */
export function answerToCall(step: ExchangeStep): string {
  return JSON.stringify(step.raises === undefined ? { returns: step.returns ?? 'None' } : { raises: step.raises });
}

/** What the harness is told when it makes the request that a step expects. */
export function answerToRequest(step: HttpStep): string {
  if (step.raises !== undefined) return JSON.stringify({ raises: step.raises });
  const body = step.json ?? step.body ?? '';
  // The body is handed over whole, whatever framing the recorded server used.
  const given = Object.entries(step.headers ?? {}).filter(([name]) => name.toLowerCase() !== 'transfer-encoding');
  const usual = [
    ...(step.json === undefined ? [] : [['Content-Type', 'application/json'] as const]),
    ['Content-Length', String(Buffer.byteLength(body))] as const,
  ].filter(([name]) => !given.some(([other]) => other.toLowerCase() === name.toLowerCase()));
  return JSON.stringify({ status: step.status ?? 200, headers: Object.fromEntries([...given, ...usual]), body });
}
