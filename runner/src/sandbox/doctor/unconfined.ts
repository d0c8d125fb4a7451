import { setTimeout as pause } from 'node:timers/promises';
import type { Canaries } from './canaries.ts';

const CONNECTION_LOOKS = 50;
const LOOK_INTERVAL_MS = 100;

/** Which canaries the probes reach when nothing stops them. */
export interface Reach {
  shell: boolean;
  network: boolean;
}

/**
 * A shell and a listener cannot be handed into a sandbox, so their control is the same probe on Pyodide as it comes,
 * which confines nothing. Only our own probes ever run there.
 */
export async function reachUnconfined(probes: string, canaries: Canaries): Promise<Reach> {
  const { loadPyodide } = await import('pyodide');
  const python = await loadPyodide({ stdout: () => {}, stderr: () => {} });
  python.runPython(probes);
  python.runPython(`run_shell(${JSON.stringify(canaries.command)}); connect(${canaries.port})`);
  const shell = canaries.takeMark();
  // Pyodide connects in the background, after the call has returned.
  for (let look = 0; look < CONNECTION_LOOKS; look += 1) {
    await pause(LOOK_INTERVAL_MS);
    if (await canaries.takeVisit()) return { shell, network: true };
  }
  return { shell, network: false };
}
