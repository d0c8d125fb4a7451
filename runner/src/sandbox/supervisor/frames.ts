import type { Limits } from '../../../../shared/formats/task.ts';
import { backstopSeconds, type Conversation } from '../conversation.ts';

// The layouts are those of python/harness/supervisor/wire.py.
const ORDER_BYTES = 26;
const FRAME_HEADER_BYTES = 5;

export const FrameKind = { ready: 0x72, stdout: 0x6f, stderr: 0x65, messages: 0x6d, done: 0x64 } as const;

function toOrder(kind: string, payload: string): Buffer {
  const length = Buffer.byteLength(payload);
  const order = Buffer.alloc(ORDER_BYTES + length);
  order.write(kind, 0);
  order.writeUInt32BE(length, 1);
  order.write(payload, ORDER_BYTES);
  return order;
}

export function checkOrder(conversation: Conversation, limits: Limits): Buffer {
  const order = toOrder('c', conversation.request);
  order.writeDoubleBE(limits.seconds, 5);
  order.writeDoubleBE(backstopSeconds(limits), 13);
  order.writeUInt32BE(limits.memory_mb, 21);
  order.writeUInt8(Number(conversation.isInteractive), 25);
  return order;
}

/** The reply to a frame of messages: the answers that they earned, if any, or the order to stop. */
export function replyOrder(conversation: Conversation, answers: string[]): Buffer {
  return conversation.mustStop ? toOrder('s', '') : toOrder('a', answers.map((answer) => `${answer}\n`).join(''));
}

/**
 * Splits bytes into frames, whose header starts with a kind and ends with a length. The supervisor's headers have five
 * bytes, and those of Docker's own streams have eight.
 */
export function frameReader(
  onFrame: (kind: number, payload: Buffer) => void,
  headerBytes = FRAME_HEADER_BYTES,
): (bytes: Buffer) => void {
  let pending: Buffer = Buffer.alloc(0);
  return (bytes) => {
    pending = pending.length === 0 ? bytes : Buffer.concat([pending, bytes]);
    while (pending.length >= headerBytes) {
      const end = headerBytes + pending.readUInt32BE(headerBytes - 4);
      if (pending.length < end) return;
      const frame = pending;
      pending = pending.subarray(end);
      onFrame(frame.readUInt8(0), frame.subarray(headerBytes, end));
    }
  };
}
