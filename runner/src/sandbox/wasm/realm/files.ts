import { type Device, Errno, type FileNode, type FileSystem } from './emscripten.ts';
import { Halted } from './port.ts';

const STANDARD_LIBRARY = '/lib/python314.zip';
const FOLDERS = ['/tmp', '/dev', '/lib'];
const READ_WRITE = 2;
const READ_ONLY_MODE = 0o444;
const DEVICE_MAJOR = 64;
const NAME_TABLE_SIZE = 512;
/** What a file, folder or pipe end costs before it holds anything. */
const NODE_BYTES = 4096;

/** Descriptors 0 to 3, and more devices that are opened by name. */
export interface Devices {
  null: Device;
  stdout: Device;
  stderr: Device;
  channel: Device;
  urandom: Device;
  zero: Device;
}

/** The in-memory file system. Its bytes lie outside the WebAssembly memory, so they have an allowance of their own. */
export class Files {
  private allowance = Number.POSITIVE_INFINITY;

  constructor(
    private readonly fs: FileSystem,
    private readonly standardLibrary: Uint8Array,
    private readonly devices: Devices,
  ) {
    this.meter();
  }

  /** Builds a new tree and new descriptors. Nothing of the old ones stays within reach. */
  reset(): void {
    const { fs } = this;
    this.allowance = Number.POSITIVE_INFINITY;
    Object.assign(fs, { root: null, streams: [], nextInode: 1, currentPath: '/' });
    fs.nameTable = new Array(NAME_TABLE_SIZE);
    fs.mount(fs.filesystems.MEMFS, {}, '/');
    for (const folder of FOLDERS) fs.mkdir(folder);
    for (const [minor, [name, device]] of Object.entries(this.devices).entries()) {
      fs.registerDevice(fs.makedev(DEVICE_MAJOR, minor), device);
      fs.mkdev(`/dev/${name}`, fs.makedev(DEVICE_MAJOR, minor));
    }
    for (const name of ['null', 'stdout', 'stderr', 'channel']) fs.open(`/dev/${name}`, READ_WRITE);
    this.addStandardInput();
    this.addStandardLibrary();
  }

  allow(bytes: number): void {
    this.allowance = bytes;
  }

  /** `/dev/stdin` is whatever file descriptor 0 holds when it is opened. */
  private addStandardInput(): void {
    const { fs } = this;
    const { node_ops: folder } = fs.lookupPath('/dev').node;
    fs.lookupPath('/dev').node.node_ops = {
      ...folder,
      lookup: (parent: FileNode, name: string) =>
        (name === 'stdin' && fs.streams[0]?.node) || (folder.lookup as (...given: unknown[]) => FileNode)(parent, name),
    };
  }

  /** Every check shares these bytes, so the file has no operation that could change them, whatever its mode. */
  private addStandardLibrary(): void {
    const node = this.fs.create(STANDARD_LIBRARY, READ_ONLY_MODE);
    const refuse = (): never => {
      throw new this.fs.ErrnoError(Errno.readOnly);
    };
    node.contents = this.standardLibrary;
    node.usedBytes = this.standardLibrary.length;
    node.node_ops = { getattr: node.node_ops.getattr, setattr: refuse };
    node.stream_ops = { read: node.stream_ops.read, llseek: node.stream_ops.llseek };
  }

  private afford(bytes: number): void {
    if (bytes > this.allowance) throw new Halted({ kind: 'memory' });
  }

  private spend(bytes: number): void {
    this.afford(bytes);
    this.allowance -= Math.max(0, bytes);
  }

  private meter(): void {
    const { fs } = this;
    const { MEMFS } = fs.filesystems;
    const { createNode, write } = fs;
    const { expandFileStorage, resizeFileStorage } = MEMFS;
    fs.createNode = (...values) => {
      this.spend(NODE_BYTES);
      return createNode(...values);
    };
    fs.write = (stream, heap, offset, length, at) => {
      const before = stream.node.usedBytes ?? 0;
      const written = write(stream, heap, offset, length, at);
      this.spend(stream.node.pipe ? written : (stream.node.usedBytes ?? 0) - before);
      return written;
    };
    MEMFS.expandFileStorage = (node, capacity) => {
      this.afford(capacity - node.usedBytes);
      // Emscripten's own steps are so small that a large file spends its time being copied.
      if (capacity > node.contents.length) expandFileStorage(node, Math.max(capacity, 2 * node.contents.length));
    };
    MEMFS.resizeFileStorage = (node, size) => {
      this.spend(size - node.usedBytes);
      resizeFileStorage(node, size);
    };
  }
}
