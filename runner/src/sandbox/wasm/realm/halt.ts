import type { Halt } from '../frames.ts';

/**
 * Thrown through the WebAssembly stack to end a check at once. No Python handler sees it, and what it leaves half done
 * is overwritten by the next reset.
 */
export class Halted extends Error {
  constructor(readonly halt: Halt) {
    super(JSON.stringify(halt));
  }
}
