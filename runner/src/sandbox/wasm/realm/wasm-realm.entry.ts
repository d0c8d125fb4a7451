import { type CheckLimits, type Finish, Frame, type Usage } from '../frames.ts';
import { Streams } from './devices.ts';
import { type CreateRuntime, Interpreter } from './interpreter.ts';
import { fromJson, type Host, receive, sealed, send, toJson } from './port.ts';
import { Snapshot } from './snapshot.ts';

const BOOT_LIMITS = { streamBytes: 65536, channelBytes: 0 };

/** Defines the globals that Emscripten expects of a JavaScript shell. None gives access to the host. */
function installGlobals(host: Host): void {
  const ignore = (): void => {};
  Object.assign(globalThis, {
    console: { log: ignore, warn: ignore, error: ignore, trace: ignore, debug: ignore },
    performance: { now: () => host.now() },
  });
}

function usageOf(host: Host): Usage {
  return { wallMs: host.now(), cpuMs: host.cpuMs() };
}

function obtainSnapshot(host: Host, interpreter: Interpreter, streams: Streams): Snapshot {
  const { kind, payload } = receive(host);
  if (kind === Frame.restore) return new Snapshot(payload);
  streams.begin(receive(host).payload, BOOT_LIMITS);
  const snapshot = interpreter.boot(payload);
  if (!snapshot) throw new Error('The harness did not start.');
  send(host, Frame.snapshot, snapshot.stored);
  return snapshot;
}

async function serve(unsealed: Host, create: CreateRuntime): Promise<never> {
  const host = sealed(unsealed);
  installGlobals(host);
  const streams = new Streams(host);
  const interpreter = await Interpreter.load(host, create, fromJson(receive(host).payload), streams.devices);
  const snapshot = obtainSnapshot(host, interpreter, streams);
  for (;;) {
    interpreter.reset(snapshot);
    send(host, Frame.ready);
    const limits = fromJson<CheckLimits>(receive(host).payload);
    streams.begin(receive(host).payload, limits);
    send(host, Frame.start, toJson(usageOf(host)));
    const halt = interpreter.runCheck(snapshot, limits.memoryBytes);
    const surplusBytes = interpreter.memoryBytes - snapshot.memoryBytes;
    send(host, Frame.finish, toJson({ halt, usage: usageOf(host), surplusBytes } satisfies Finish));
  }
}

// This file runs as a script in a bare realm, where a global is the only way to hand anything over.
Object.assign(globalThis, { serve });
