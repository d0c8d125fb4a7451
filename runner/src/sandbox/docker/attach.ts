import type { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import type Docker from 'dockerode';
import { fromEngine } from './engine.ts';

/**
 * Connects to a container's three streams. dockerode's own `attach` sends its options as a body too, which Podman may
 * pass on as the start of the container's input.
 */
export async function attach({ id, modem }: Docker.Container): Promise<Duplex> {
  const request = {
    path: `/containers/${id}/attach?`,
    method: 'POST',
    options: { stream: true, stdin: true, stdout: true, stderr: true },
    file: Buffer.alloc(0),
    hijack: true,
    isStream: true,
    statusCodes: { 200: true, 404: 'no such container', 500: 'server error' },
  };
  return (await fromEngine(promisify(modem.dial.bind(modem))(request))) as Duplex;
}
