import type { Place } from '../../data/place.ts';
import type { Message } from './verify.worker.ts';
import VerifyWorker from './verify.worker.ts?worker';

/** Verifies all of some evidence off the page's thread. Gives a function that stops it. */
export function startVerification(place: Place, hear: (message: Message) => void): () => void {
  const worker = new VerifyWorker();
  const tell = (message: Message): void => {
    if (message.kind !== 'progress') worker.terminate();
    hear(message);
  };
  worker.addEventListener('message', ({ data }: MessageEvent<Message>) => tell(data));
  worker.addEventListener('error', () => tell({ kind: 'failed', message: 'The verifier could not be started.' }));
  worker.postMessage(place);
  return () => worker.terminate();
}
