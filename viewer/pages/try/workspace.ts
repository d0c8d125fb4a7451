import type * as z from 'zod/mini';
import { LIVE_PATH, LiveRun, LiveState, LiveTask, Refusal, type StartRequest } from '../../../shared/live.ts';
import { bearing } from '../../data/location.ts';
import { prefer, preference } from '../../data/preferences.ts';
import { amend, currentRoute, go, link } from '../../data/route.ts';

/** The workspace answered, and said no. Any other error means that it did not answer. */
export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.message);
  }
}

/** Keeps the token from the printed link, and takes it out of the address, where it would be copied along. */
export function keepToken(): boolean {
  const token = currentRoute().params.get('token');
  if (token === null) return false;
  prefer('token', token);
  go(amend({ token: null }), { replace: true });
  return true;
}

async function ask<T>(schema: z.ZodMiniType<T>, path: string, body?: StartRequest): Promise<T> {
  const headers = new Headers(bearing(preference('token')));
  if (body) headers.set('content-type', 'application/json');
  const response = await fetch(LIVE_PATH + path, {
    method: body ? 'POST' : 'GET',
    headers,
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Refused(Refusal.parse(await response.json()));
  return schema.parse(await response.json());
}

/** Its progress, and once it has ended its ordinary page. */
export function recordLink({ id, bundle, heldBack }: LiveRun): string {
  return bundle ? link(['run', heldBack ? id : bundle]) : link(['try', id]);
}

export function readState(): Promise<LiveState> {
  return ask(LiveState, '');
}

export function readLiveTask(id: string): Promise<LiveTask> {
  return ask(LiveTask, `/tasks/${encodeURIComponent(id)}`);
}

export function readRun(id: string): Promise<LiveRun> {
  return ask(LiveRun, `/runs/${encodeURIComponent(id)}`);
}

export function startRun(request: StartRequest): Promise<LiveRun> {
  return ask(LiveRun, '/runs', request);
}
