import * as z from 'zod';
import { type Price, toPico } from '../../../shared/derive/price.ts';
import { formatUsd, parseUsd } from '../../../shared/money.ts';
import { jsonIn } from '../../../shared/text.ts';
import type { Endpoint } from '../journal/records.ts';
import { publicModelName } from './endpoint.ts';
import { deliver, type Wire } from './wire.ts';

const LISTING_SECONDS = 20;

const Listing = z.object({ data: z.array(z.looseObject({ id: z.string() })) });
const Pricing = z.object({
  prompt: z.string(),
  completion: z.string(),
  input_cache_read: z.string().optional().catch(undefined),
  input_cache_write: z.string().optional().catch(undefined),
});

const Size = z.int().positive().optional().catch(undefined);
/** As OpenRouter and Nebius, vLLM and llama.cpp list it. */
const Context = z.object({
  context_length: Size,
  max_model_len: Size,
  meta: z.object({ n_ctx: Size, n_ctx_train: Size }).optional().catch(undefined),
});

async function listModels(wire: Wire, query: object): Promise<z.infer<typeof Listing>['data'] | { problem: string }> {
  const { status, body, fault } = await deliver(wire, { seconds: LISTING_SECONDS }, (client) =>
    client.get('/models', { query }),
  );
  if (fault) return { problem: `its list of models could not be read (${fault.detail || fault.kind})` };
  if (status === 401 || status === 403) return { problem: `it refused the key (HTTP ${status})` };
  const listing = Listing.safeParse(jsonIn(body));
  return listing.success ? listing.data.data : { problem: `it gave no list of models (HTTP ${status})` };
}

/** Reads a model's price from a provider that lists prices. The request itself is free. */
export async function readListedPrice(wire: Wire, model: string): Promise<Price | { problem: string }> {
  const models = await listModels(wire, { verbose: true });
  if ('problem' in models) return models;
  const entry = models.find(({ id }) => id === model);
  if (!entry) return { problem: 'it lists no model of that id (the case matters)' };
  const pricing = Pricing.safeParse(entry.pricing).data;
  const input = pricing && perMillion(pricing.prompt);
  const output = pricing && perMillion(pricing.completion);
  if (!input || !output) return { problem: 'it lists that model without a price' };
  const cached = perMillion(pricing.input_cache_read ?? '');
  const isCheaper = cached !== null && toPico(cached) < toPico(input);
  const written = perMillion(pricing.input_cache_write ?? '');
  const isDearer = written !== null && toPico(written) > toPico(input);
  return {
    input,
    output,
    ...(isCheaper && { cached }),
    ...(isDearer && { written }),
    readAt: new Date().toISOString(),
  };
}

/** The tokens of a model's context, where its server lists them. */
export async function readListedContext(wire: Wire, model: string): Promise<number | undefined> {
  const models = await listModels(wire, { verbose: true });
  const entry = 'problem' in models ? undefined : models.find(({ id }) => id === model);
  const { context_length, max_model_len, meta } = Context.parse(entry ?? {});
  return context_length ?? max_model_len ?? meta?.n_ctx ?? meta?.n_ctx_train;
}

/** Moves the decimal point of a price for one token, so that no float touches it. */
function perMillion(perToken: string): string | null {
  const match = /^(\d+)(?:\.(\d+))?(?:e([+-]?\d{1,2}))?$/i.exec(perToken);
  if (!match) return null;
  const [, whole = '', fraction = '', exponent = '0'] = match;
  const point = whole.length + 6 + Number(exponent);
  const digits = '0'.repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, '0');
  const at = Math.max(0, point);
  const pico = parseUsd(`${digits.slice(0, at).replace(/^0+/, '')}.${digits.slice(at)}0`);
  return pico === null ? null : formatUsd(pico);
}

/** The journal keeps no local path, so a resumed campaign asks the server for the id that ends in the kept name. */
export async function findModelPath(wire: Wire, endpoint: Endpoint): Promise<string | undefined> {
  const models = await listModels({ ...wire, scrub: (text) => text }, {});
  return 'problem' in models ? undefined : models.find(({ id }) => publicModelName(id) === endpoint.model)?.id;
}
