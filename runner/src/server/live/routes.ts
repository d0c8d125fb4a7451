import type { IncomingMessage, ServerResponse } from 'node:http';
import { LIVE_PATH, StartRequest } from '../../../../shared/live.ts';
import { jsonIn, messageOf, percentDecoded } from '../../../../shared/text.ts';
import { notify } from '../../system/events.ts';
import type { AccessControl } from './access-control.ts';
import { Refused } from './refused.ts';
import type { RunService } from './run-service.ts';

const BODY_LIMIT_BYTES = 1024;
const ROUTE = new RegExp(`^/${LIVE_PATH}(?=$|[/?])([^?]*)`);

/** Answers a request for the API, or one under a foreign host name. Returns `false` for the static server's. */
export async function handle(
  service: RunService,
  access: AccessControl,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<boolean> {
  try {
    access.checkHost(request);
    const path = ROUTE.exec(request.url ?? '')?.[1];
    if (path === undefined) return false;
    send(response, 200, await route(service, access.admit(request), request, path));
  } catch (error) {
    if (!(error instanceof Refused)) notify(`The live workspace failed: ${messageOf(error)}`);
    const refused =
      error instanceof Refused ? error : new Refused(500, 'failed', 'The server failed. Its log says why.');
    send(response, refused.status, refused);
  }
  return true;
}

async function route(service: RunService, visitor: string, request: IncomingMessage, path: string): Promise<object> {
  const line = `${request.method} ${path.replace(/\/$/, '')}`;
  if (line === 'GET ') return service.state(visitor);
  if (line === 'POST /runs') return service.start(visitor, await readStart(request));
  const [, kind, id] = /^GET \/(tasks|runs)\/([^/]+)$/.exec(line) ?? [];
  if (id === undefined) throw new Refused(404, 'unknown-route', 'The live workspace has no such route.');
  return kind === 'tasks' ? service.task(percentDecoded(id) ?? id) : service.run(id);
}

async function readStart(request: IncomingMessage): Promise<StartRequest> {
  // A form on another site cannot send this type.
  if (!/^application\/json\b/i.test(request.headers['content-type'] ?? '')) {
    throw new Refused(415, 'bad-request', 'The request must be JSON.');
  }
  const chunks: Buffer[] = [];
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    chunks.push(chunk);
    if (Buffer.concat(chunks).length > BODY_LIMIT_BYTES)
      throw new Refused(413, 'bad-request', 'The request is too large.');
  }
  const start = StartRequest.safeParse(jsonIn(Buffer.concat(chunks).toString()));
  if (start.success) return start.data;
  throw new Refused(400, 'bad-request', "The request must hold a listed task's id and a key, and nothing else.");
}

function send(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, {
    'content-type': 'application/json; charset=utf-8',
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
    ...(status === 413 && { connection: 'close' }),
  });
  response.end(JSON.stringify(body));
}
