import type { Run } from '../formats/run.ts';
import { excerpt } from '../text.ts';
import { completionOf, protocolOf } from './protocols/registry.ts';

/** The names under which a server answered a run's calls, where they are not the model that was asked for. */
export function otherModelsOf({ model, attempts }: Run): string[] {
  const names = attempts.flatMap(({ calls, exchange }) => {
    const replied = exchange?.trajectory?.calls ?? (exchange && calls.length > 0 ? [exchange] : []);
    return replied.flatMap(({ reply }, place) => {
      const body = completionOf(protocolOf(calls[place]), reply) as { model?: unknown } | null | undefined;
      return typeof body?.model === 'string' && body.model && body.model !== model ? excerpt(body.model, 200) : [];
    });
  });
  return [...new Set(names)];
}
