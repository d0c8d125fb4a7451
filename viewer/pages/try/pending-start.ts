import { randomHex } from '../../../shared/evidence/signature.ts';

/**
 * A press of Generate patch that has had no answer. It is kept for the tab, so that a reload or a second press names
 * the same run, and nothing is paid for twice.
 */
interface PendingStart {
  key: string;
  /** The request was still on its way, so a page that finds it sends it again. */
  isInFlight: boolean;
}

/** For a browser that blocks storage. */
const unsaved = new Map<string, PendingStart | null>();

export function pendingStart(task: string): PendingStart | null {
  try {
    return JSON.parse(sessionStorage.getItem(`patchdesk-start-${task}`) ?? 'null');
  } catch {
    return unsaved.get(task) ?? null;
  }
}

export function keepStart(task: string, start: PendingStart | null): void {
  try {
    sessionStorage.setItem(`patchdesk-start-${task}`, JSON.stringify(start));
  } catch {
    unsaved.set(task, start);
  }
}

/** Returns the key to send. */
export function beginStart(task: string): string {
  const key = pendingStart(task)?.key ?? randomHex(16);
  keepStart(task, { key, isInFlight: true });
  return key;
}
