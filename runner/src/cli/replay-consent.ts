import { createInterface } from 'node:readline';
import type { Suite } from '../../../shared/formats/suite.ts';
import type { Terms } from '../../../shared/formats/task.ts';
import { DEFAULT_IMAGE, whyNoDocker } from '../sandbox/docker/engine.ts';
import type { SandboxOptions } from '../sandbox/open.ts';
import { remember } from '../system/concurrency.ts';
import { InputError } from '../system/errors.ts';
import { note } from './output.ts';

/** A script that pipes in an answer has it ready. One that leaves its pipe open must not wait for ever. */
const PIPE_PATIENCE_MS = 2000;

/** Asks before a stranger's code runs in the weakest sandbox, or their choice of image is pulled. Each only once. */
export class Consent {
  private readonly given = new Map<string, Promise<void>>();
  private readonly risks = new Map<string, Promise<string | null>>();

  constructor(private readonly options: SandboxOptions) {}

  /** Asks for what a stranger's task would do beyond running in a container. */
  async require({ image, suite }: Pick<Terms, 'image' | 'suite'>): Promise<void> {
    const risk = suite ? riskOfSuite(suite) : await remember(this.risks, image ?? '', () => this.riskOf(image));
    if (risk === null) return;
    await this.ask(
      `This evidence is not signed by your key, nor by one named with --key. ${risk}`,
      "The stranger's code was not run. To agree in advance, add --yes.",
    );
  }

  requireClone(address: string): Promise<void> {
    return this.ask(
      `Replaying needs the repository ${address}, which would be cloned.`,
      'Nothing was cloned. Name a clone with --repo PATH, or add --yes.',
    );
  }

  private ask(question: string, refusal: string): Promise<void> {
    return remember(this.given, question, async () => {
      note(`${question} Go on? [y/N]`);
      if (!/^y(es)?$/i.test((await readAnswer()).trim())) throw new InputError(refusal);
    });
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

function riskOfSuite({ environment: { image, base, install = [] } }: Suite): string {
  const steps = install.map((step) => JSON.stringify(step)).join(', ');
  return `It uses the image ${image ?? base ?? DEFAULT_IMAGE}, which may be pulled${steps && `, and runs ${steps} with a network`}.`;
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
