export const NOT_MEASURED = 'not measured';

export function duration(ms: number | null): string {
  if (ms === null) return NOT_MEASURED;
  if (ms < 1) return '<1 ms';
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** Times are UTC, so that two people who quote a record quote the same thing. */
export function moment(time: string): string {
  return `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;
}

export function dollars(usd: string | null): string {
  return usd === null ? NOT_MEASURED : `$${usd} (estimate)`;
}
