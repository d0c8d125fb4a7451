import { withCacheWrites } from '../../../shared/derive/price.ts';
import type { Policy } from '../../../shared/formats/run.ts';
import type { Task } from '../../../shared/formats/task.ts';
import type { Journal } from '../journal/journal.ts';
import type { Caps, ModelSettings } from '../journal/records.ts';
import { InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import { isLoopback } from '../system/network.ts';
import { type Connection, currentPrice } from './connect.ts';
import { profileOf } from './profiles.ts';

/** What keeps a campaign that may cost money from starting, or `null`. */
export function missingConsent({ isPaid }: ModelSettings, caps: Caps, allowPaid: boolean): string | null {
  const hasCap = caps.usd !== null || caps.calls !== null || caps.tokens !== null;
  if (!isPaid || (allowPaid && hasCap)) return null;
  const missing = [!allowPaid && '--allow-paid', !hasCap && 'a cap (--max-usd, --max-calls or --max-tokens)'];
  return `These calls may cost money, and none was made. To make them, add ${missing.filter(Boolean).join(' and ')}.`;
}

/** Brings the price up to date. Refuses where a limit in dollars would have no price to go by. */
export async function withCurrentPrice(
  calling: ModelSettings,
  caps: Caps,
  journal: Journal,
  { wire }: Connection,
  policy?: Policy,
): Promise<ModelSettings> {
  const hasCeiling = calling.isPaid && journal.budget.ceiling() !== null;
  const flag = caps.usd !== null ? '--max-usd' : policy?.agent?.limits.usd ? '--max-run-usd' : null;
  const limit = flag ?? (hasCeiling ? "the workspace's ceiling" : null);
  const price = await currentPrice(calling, wire, limit);
  // Any server may be asked to cache by an agent.
  const mayWrite = policy?.agent || profileOf(calling.endpoint.provider).writesCacheUnasked;
  return { ...calling, price: price && mayWrite ? withCacheWrites(price) : price };
}

/** A key must not reach a model as part of a task, and should not cross a network in the clear. */
export function guardKeys(tasks: Task[], { secrets, wire }: Connection): void {
  for (const { id, terms } of tasks) {
    const { title, request, requirements, api, setup, examples, files, binary = {} } = terms;
    const sent = JSON.stringify([title, request, requirements, api, setup, examples, files, Object.keys(binary)]);
    if (!secrets.some((secret) => sent.includes(JSON.stringify(secret).slice(1, -1)))) continue;
    const file = Object.keys(terms.files).find((path) => secrets.some((secret) => terms.files[path]?.includes(secret)));
    throw new InputError(
      `Task ${id}: ${file ?? 'task.toml'} holds an API key, which would be sent. Take it out first.`,
    );
  }
  if (wire.key !== null && wire.baseUrl.startsWith('http:') && !isLoopback(wire.baseUrl)) {
    notify(`The key goes to ${new URL(wire.baseUrl).host} over plain HTTP, where the network can read it.`);
  }
}
