import { createHash } from 'node:crypto';

const [MAGIC, VERSION, TRUSTED_CERTIFICATE] = [0xfeedfeed, 2, 2];

/** Java reads no PEM, so this makes a JKS store of the certificates. Java opens it without a password. */
export function javaTrustStore(certificates: string[]): Buffer {
  const entries = certificates.flatMap((pem, index) => {
    const der = Buffer.from(pem.replace(/-----[^-]+-----/g, ''), 'base64');
    const date = Buffer.alloc(8);
    return [integer(TRUSTED_CERTIFICATE), text(`${index}`), date, text('X.509'), integer(der.length), der];
  });
  const store = Buffer.concat([integer(MAGIC), integer(VERSION), integer(certificates.length), ...entries]);
  // The format ends with this digest, of an empty password, a fixed phrase and the content.
  return Buffer.concat([store, createHash('sha1').update('Mighty Aphrodite').update(store).digest()]);
}

function integer(value: number, bytes = 4): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

function text(ascii: string): Buffer {
  return Buffer.concat([integer(ascii.length, 2), Buffer.from(ascii)]);
}
