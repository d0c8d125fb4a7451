import type { Refusal } from '../../../../shared/live.ts';

/** A request that starts nothing. Its message goes to the visitor, so it names no path, host or key. */
export class Refused extends Error {
  constructor(
    readonly status: number,
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }

  toJSON(): Refusal {
    return { reason: this.reason, message: this.message };
  }
}

export function noPrice(): Refused {
  return new Refused(503, 'price', "The model's current price is not known, so the budget cannot be kept.");
}

export function noSandbox(): Refused {
  return new Refused(503, 'sandbox', 'The sandbox cannot run checks just now. Try again later.');
}
