import { type CheckLimits, type Finish, Frame, type Usage } from '../frames.ts';
import { Wiring } from './devices.ts';
import { type CreateRuntime, Interpreter } from './interpreter.ts';
import { fromJson, type Outside, receive, sealed, send, toJson } from './port.ts';
import { Snapshot } from './snapshot.ts';

const BOOT_LIMITS = { streamBytes: 65536, channelBytes: 0 };

/** What Emscripten's runtime expects of a JavaScript shell. None of it leads anywhere. */
function furnish(outside: Outside): void {
  const ignore = (): void => {};
  Object.assign(globalThis, {
    console: { log: ignore, warn: ignore, error: ignore, trace: ignore, debug: ignore },
    performance: { now: () => outside.now() },
  });
}

function usageOf(outside: Outside): Usage {
  return { wallMs: outside.now(), cpuMs: outside.cpuMs() };
}

function obtainSnapshot(outside: Outside, interpreter: Interpreter, wiring: Wiring): Snapshot {
  const { kind, payload } = receive(outside);
  if (kind === Frame.restore) return new Snapshot(payload);
  wiring.begin(receive(outside).payload, BOOT_LIMITS);
  const snapshot = interpreter.boot(payload);
  if (!snapshot) throw new Error('The harness did not start.');
  send(outside, Frame.snapshot, snapshot.stored);
  return snapshot;
}

async function serve(unsealed: Outside, create: CreateRuntime): Promise<never> {
  const outside = sealed(unsealed);
  furnish(outside);
  const wiring = new Wiring(outside);
  const interpreter = await Interpreter.load(outside, create, fromJson(receive(outside).payload), wiring.devices);
  const snapshot = obtainSnapshot(outside, interpreter, wiring);
  for (;;) {
    interpreter.reset(snapshot);
    send(outside, Frame.ready);
    const limits = fromJson<CheckLimits>(receive(outside).payload);
    wiring.begin(receive(outside).payload, limits);
    send(outside, Frame.start, toJson(usageOf(outside)));
    const halt = interpreter.runCheck(snapshot, limits.memoryBytes);
    const surplusBytes = interpreter.memoryBytes - snapshot.memoryBytes;
    send(outside, Frame.finish, toJson({ halt, usage: usageOf(outside), surplusBytes } satisfies Finish));
  }
}

// This file runs as a script in a bare realm, where a global is the only way to hand anything over.
Object.assign(globalThis, { serve });
