import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { ProtocolName } from '../../shared/derive/protocols/protocol.ts';

export interface Heard {
  /** From 0, in the order of arrival. */
  index: number;
  protocol: ProtocolName;
  headers: IncomingHttpHeaders;
  text: string;
  body: { model: string; messages: { role: string; content: string }[]; [field: string]: unknown };
  isCorrection: boolean;
}

/** The model's words, a whole response, or a function that misbehaves on the socket. */
export type Response =
  string | { status?: number; headers?: Record<string, string>; body: unknown } | ((response: ServerResponse) => void);

export function completion(content: string | null, { finish = 'stop', ...fields }: Record<string, unknown> = {}) {
  return {
    id: 'chatcmpl-1',
    object: 'chat.completion',
    created: 1767225600,
    model: 'test-model',
    choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: finish }],
    usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 },
    ...fields,
  };
}

export function fenced(code: string) {
  return `\`\`\`python\n${code.trimEnd()}\n\`\`\``;
}

function send(response: ServerResponse, answer: Response): void {
  if (typeof answer === 'function') answer(response);
  else if (typeof answer === 'string') send(response, { body: completion(answer) });
  else {
    response.writeHead(answer.status ?? 200, { 'content-type': 'application/json', ...answer.headers });
    response.end(typeof answer.body === 'string' ? answer.body : JSON.stringify(answer.body));
  }
}

/** A loopback server that has the routes of all three protocols. `respond` and `models` may be replaced while it runs. */
export async function startModelServer(respond: (heard: Heard) => Response | Promise<Response>) {
  const state = {
    respond,
    models: { status: 404, body: { detail: 'Not Found' } } as Response,
    /** The requests to a model. */
    heard: [] as Heard[],
    /** Every request, as `METHOD path`. */
    lines: [] as string[],
    mostAtOnce: 0,
  };
  let atOnce = 0;
  const server = createServer((request, response) => {
    const chunks: Buffer[] = [];
    request.on('error', () => {}).on('data', (chunk) => chunks.push(chunk));
    request.on('end', async () => {
      state.lines.push(`${request.method} ${request.url}`);
      if (request.url?.startsWith('/v1/models')) return send(response, state.models);
      const route = /^[^?]*\/v1\/(chat(?=\/completions(?:\?|$))|(?:responses|messages)(?=\?|$))/.exec(
        request.url ?? '',
      );
      if (!route) return send(response, { status: 404, body: { detail: 'Not Found' } });
      const text = Buffer.concat(chunks).toString();
      const body = JSON.parse(text);
      const heard = {
        index: state.heard.length,
        protocol: route[1] as ProtocolName,
        headers: request.headers,
        text,
        body,
        isCorrection: body.messages?.length > 1,
      };
      state.heard.push(heard);
      state.mostAtOnce = Math.max(state.mostAtOnce, ++atOnce);
      const answer = await state.respond(heard);
      atOnce--;
      send(response, answer);
    });
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return Object.assign(state, {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close() {
      server.closeAllConnections();
      return new Promise<void>((resolve) => server.close(() => resolve()));
    },
  });
}

export type ModelServer = Awaited<ReturnType<typeof startModelServer>>;
