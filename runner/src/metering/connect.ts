import { isStale, type Price } from '../../../shared/derive/price.ts';
import type { Policy } from '../../../shared/formats/run.ts';
import type { Endpoint } from '../journal/records.ts';
import { InputError } from '../system/errors.ts';
import { proxyFor } from '../system/network.ts';
import { isSecret, requireKey, toScrub } from '../system/secrets.ts';
import { knownKeys } from './keys.ts';
import { findModelPath, readListedPrice } from './listing.ts';
import type { Model } from './model.ts';
import { toModel } from './model.ts';
import { profileOf } from './profiles.ts';
import type { Wire } from './wire.ts';

/** A model with its key. It lives in memory only. */
export interface Connection {
  model: Model;
  wire: Wire;
  /** What no record may hold. */
  secrets: string[];
}

/** Finds the key. `givenId` is `--model` as it was typed, where it is still at hand. */
export async function connect(endpoint: Endpoint, policy: Policy, givenId?: string): Promise<Connection> {
  const key = endpoint.keyEnv === null ? null : await requireKey(endpoint.keyEnv);
  // A bad proxy setting is refused here, before anything is reserved.
  proxyFor(endpoint.baseUrl);
  const secrets = [...knownKeys(), key].filter(isSecret);
  const unnamed: Wire = {
    baseUrl: endpoint.baseUrl,
    key,
    keyHeader: profileOf(endpoint.provider).keyHeader,
    scrub: toScrub(secrets),
  };
  const path = endpoint.modelIsPath ? (givenId ?? (await findModelPath(unnamed, endpoint))) : undefined;
  const wire = { ...unnamed, scrub: toScrub(secrets, path === undefined ? [] : [[path, endpoint.model]]) };
  return { model: toModel(policy, wire, path ?? endpoint.model), wire, secrets };
}

/**
 * The price to reserve at: the stated one, a fresh one that was read before, or the one that the provider lists now.
 * `limit` names a limit in dollars, which an unknown or stale price cannot keep.
 */
export async function currentPrice(
  { endpoint, price }: { endpoint: Endpoint; price: Price | null },
  wire: Wire,
  limit: string | null,
): Promise<Price | null> {
  if (price && !isStale(price)) return price;
  const listed = profileOf(endpoint.provider).listsPrices
    ? await readListedPrice(wire, endpoint.model)
    : { problem: 'it lists no prices' };
  if (!('problem' in listed)) return listed;
  if (limit === null) return null;
  const known = price ? `The price that was read at ${price.readAt} is stale` : `No current price is known`;
  throw new InputError(
    `${known} for ${endpoint.model}, so ${limit} cannot be kept. ${new URL(endpoint.baseUrl).host}: ${listed.problem}. ` +
      'State it with --price IN,OUT (USD for a million tokens), or cap with --max-calls or --max-tokens alone.',
  );
}
