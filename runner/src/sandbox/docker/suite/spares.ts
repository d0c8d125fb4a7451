import type { ShellContainer } from './container.ts';
import type { ProjectImage } from './images.ts';

/** Containers that were started ahead of their tries. Nothing has run in them. */
export class Spares {
  readonly #byImage = new Map<string, Promise<ShellContainer>[]>();
  #isClosed = false;

  constructor(private readonly start: (image: ProjectImage) => Promise<ShellContainer>) {}

  keep(image: ProjectImage, count: number): void {
    const kept = this.#byImage.get(image.id) ?? [];
    this.#byImage.set(image.id, kept);
    while (kept.length < count && !this.#isClosed) {
      const starting = this.start(image);
      // The try that takes it hears of a failure.
      starting.catch(() => {});
      kept.push(starting);
    }
  }

  take(image: ProjectImage): Promise<ShellContainer> {
    return this.#byImage.get(image.id)?.shift() ?? this.start(image);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const left = [...this.#byImage.values()].flatMap((kept) => kept.splice(0));
    await Promise.allSettled(left.map(async (starting) => (await starting).remove()));
  }
}
