import { type IDBPDatabase, openDB } from 'idb';

const OBJECT_STORES = ['files', 'drops', 'pins', 'heads', 'reviews'] as const;
type ObjectStoreName = (typeof OBJECT_STORES)[number];

/** A browser that blocks storage can leave the request unanswered for ever. */
const OPEN_TIMEOUT_MS = 3000;

let opened: Promise<IDBPDatabase | null> | undefined;

async function open(): Promise<IDBPDatabase | null> {
  const database = openDB('patchdesk', 1, {
    upgrade(created) {
      for (const name of OBJECT_STORES) created.createObjectStore(name);
    },
  });
  return Promise.race([database, new Promise<null>((resolve) => setTimeout(resolve, OPEN_TIMEOUT_MS, null))]);
}

/** Storage may be blocked, full or cleared at any time. In each case this returns `undefined`. */
async function attempt<T>(work: (database: IDBPDatabase) => Promise<T>): Promise<T | undefined> {
  try {
    opened ??= open();
    const database = await opened;
    return database ? await work(database) : undefined;
  } catch {
    return undefined;
  }
}

/** Values that outlast the page where the browser allows it, and last as long as the page where it does not. */
export class PersistentMap<T> {
  private readonly unsaved = new Map<string, T>();

  constructor(private readonly name: ObjectStoreName) {}

  async get(key: string): Promise<T | undefined> {
    return this.unsaved.get(key) ?? attempt((database) => database.get(this.name, key));
  }

  async keys(): Promise<string[]> {
    const saved = await attempt((database) => database.getAllKeys(this.name));
    return [...new Set([...(saved ?? []).map(String), ...this.unsaved.keys()])];
  }

  /** Returns `false` when the value will be lost with the page. */
  async put(key: string, value: T): Promise<boolean> {
    this.unsaved.set(key, value);
    const saved = (await attempt((database) => database.put(this.name, value, key))) !== undefined;
    if (saved && this.unsaved.get(key) === value) this.unsaved.delete(key);
    return saved;
  }

  /** Changes a value in one transaction, so that no other tab's change is lost. Returns as `put` does. */
  async update(key: string, change: (value: T | undefined) => T): Promise<boolean> {
    let value = this.unsaved.get(key);
    const isSaved = await attempt(async (database) => {
      const { store, done } = database.transaction(this.name, 'readwrite');
      const write = async (): Promise<unknown> => {
        value ??= await store.get(key);
        return store.put(change(value), key);
      };
      return Promise.all([write(), done]);
    });
    if (isSaved) this.unsaved.delete(key);
    else this.unsaved.set(key, change(this.unsaved.get(key) ?? value));
    return isSaved !== undefined;
  }

  isUnsaved(key: string): boolean {
    return this.unsaved.has(key);
  }

  async delete(key: string): Promise<void> {
    this.unsaved.delete(key);
    await attempt((database) => database.delete(this.name, key));
  }

  async clear(): Promise<void> {
    this.unsaved.clear();
    await attempt((database) => database.clear(this.name));
  }
}
