import { hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';

const MEDIA = 'application/vnd.docker';
/** A tar archive with no entry. */
const EMPTY_LAYER = Buffer.alloc(1024);

const digestOf = (bytes: Buffer) => `sha256:${hash('sha256', bytes)}`;
const describe = (type: string, bytes: Buffer) => ({
  mediaType: `${MEDIA}.${type}`,
  size: bytes.length,
  digest: digestOf(bytes),
});

/** A registry on loopback that holds one new image, `empty:latest`, with no file in it. It may need a login. */
export async function startRegistry(login?: string) {
  const layer = gzipSync(EMPTY_LAYER);
  const rootfs = { type: 'layers', diff_ids: [digestOf(EMPTY_LAYER)] };
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const config = Buffer.from(JSON.stringify({ os: 'linux', architecture, author: randomUUID(), config: {}, rootfs }));
  const mediaType = `${MEDIA}.distribution.manifest.v2+json`;
  const parts = {
    config: describe('container.image.v1+json', config),
    layers: [describe('image.rootfs.diff.tar.gzip', layer)],
  };
  const manifest = Buffer.from(JSON.stringify({ schemaVersion: 2, mediaType, ...parts }));
  const bodies: Record<string, Buffer> = {
    '/v2/': Buffer.from('{}'),
    '/v2/empty/manifests/latest': manifest,
    [`/v2/empty/manifests/${digestOf(manifest)}`]: manifest,
    [`/v2/empty/blobs/${digestOf(config)}`]: config,
    [`/v2/empty/blobs/${digestOf(layer)}`]: layer,
  };
  const paths: string[] = [];
  const server = createServer((request, response) => {
    paths.push(request.url ?? '');
    if (login && request.headers.authorization !== `Basic ${btoa(login)}`) {
      return void response.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
    }
    const body = bodies[request.url ?? ''];
    if (!body) return void response.writeHead(404).end();
    const type = body === manifest ? mediaType : 'application/octet-stream';
    const headers = { 'content-type': type, 'content-length': body.length, 'docker-content-digest': digestOf(body) };
    response.writeHead(200, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    paths,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
