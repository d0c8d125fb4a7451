import type { Footprint } from '../environments/environment.ts';

/** The variable that holds an `Offer`. */
export const OFFER = 'PATCHDESK_OFFER';

/** Lets a runner wait after its run, for another. It declines by ending as it always does. */
export interface Offer extends Footprint {
  /** The absolute path of the project's copy. */
  root: string;
  /** A pipe that gives an `Order` each time that it is read to its end. */
  orders: string;
  /** Begins the line, on the channel and on standard output, that holds a `Waiting`. */
  mark: string;
}

export interface Waiting {
  /** The status with which the runner would have exited. */
  code: number;
  /** The files that it has loaded for good, by their paths from the root. */
  pinned: string[];
}

/** Files to write before the next run: their bytes in base64, by absolute path. */
export type Order = Record<string, string>;
