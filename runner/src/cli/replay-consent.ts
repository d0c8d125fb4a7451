import { createInterface } from 'node:readline';
import { DEFAULT_IMAGE, whyNoDocker } from '../sandbox/docker/engine.ts';
import type { SandboxOptions } from '../sandbox/open.ts';
import { InputError } from '../system/errors.ts';
import { note } from './output.ts';

/** A script that pipes in an answer has it ready. One that leaves its pipe open must not wait for ever. */
const PIPE_PATIENCE_MS = 2000;

/** Asks before a stranger's code runs in the weakest sandbox, or their choice of image is pulled. Each only once. */
export class Consent {
  private readonly given = new Map<string, Promise<void>>();

  constructor(private readonly options: SandboxOptions) {}

  /** `image` is the one that the stranger's task names, if any. */
  require(image: string | undefined): Promise<void> {
    const answer = this.given.get(image ?? '') ?? this.ask(image);
    this.given.set(image ?? '', answer);
    return answer;
  }

  private async ask(image: string | undefined): Promise<void> {
    const risk = await this.riskOf(image);
    if (risk === null) return;
    note(`This evidence is not signed by your key, nor by one named with --key. ${risk} Go on? [y/N]`);
    if (!/^y(es)?$/i.test((await readAnswer()).trim())) {
      throw new InputError("The stranger's code was not run. To agree in advance, add --yes.");
    }
  }

  private async riskOf(image: string | undefined): Promise<string | null> {
    const { sandbox = 'auto' } = this.options;
    const isAbsent = async (): Promise<boolean> =>
      (await whyNoDocker(image ?? this.options.image ?? DEFAULT_IMAGE)) !== null;
    if (sandbox === 'wasm' || (sandbox === 'auto' && (await isAbsent()))) {
      return 'Its code would run in the wasm sandbox, which is a weaker boundary than Docker.';
    }
    const wouldPull = image !== undefined && sandbox !== 'auto' && (sandbox !== 'docker' || (await isAbsent()));
    return wouldPull ? `It names the image ${image}, which would be pulled.` : null;
  }
}

function readAnswer(): Promise<string> {
  const signal = process.stdin.isTTY ? undefined : AbortSignal.timeout(PIPE_PATIENCE_MS);
  const lines = createInterface({ input: process.stdin, signal });
  return new Promise((resolve) => {
    lines
      .once('close', () => resolve(''))
      .once('line', (line) => {
        resolve(line);
        lines.close();
      });
  });
}
