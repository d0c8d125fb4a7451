import type Docker from 'dockerode';
import { installsOverLoopback } from '../../../environments/image/install-settings.ts';
import { fromEngine } from '../engine.ts';

/** The engine's bridge, unless it has none or a proxy or registry listens on this machine's loopback. */
export async function installNetwork(docker: Docker): Promise<string> {
  if (process.env.PATCHDESK_INSTALL_NETWORK) return process.env.PATCHDESK_INSTALL_NETWORK;
  if (installsOverLoopback()) return 'host';
  const networks = await fromEngine(docker.listNetworks());
  return networks.some(({ Name }) => Name === 'bridge' || Name === 'podman') ? 'bridge' : 'host';
}
