import type { Database } from '../system/database.ts';
import { InputError } from '../system/errors.ts';

const JOURNAL_VERSION = 2;

// Money is text that holds whole picodollars. Words of users and models are stored as JSON, which escapes NUL.
const TABLES = `
CREATE TABLE workspace (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE campaigns (
  id TEXT PRIMARY KEY, account TEXT NOT NULL, created_at TEXT NOT NULL, settings TEXT NOT NULL,
  closed INTEGER NOT NULL DEFAULT 0, stop TEXT, ms INTEGER NOT NULL DEFAULT 0,
  calls INTEGER NOT NULL DEFAULT 0, tokens INTEGER NOT NULL DEFAULT 0,
  reserved TEXT NOT NULL DEFAULT '0', estimated TEXT NOT NULL DEFAULT '0', billed TEXT
);
CREATE INDEX campaigns_by_account ON campaigns (account);
CREATE TABLE plans (campaign TEXT PRIMARY KEY, plan TEXT NOT NULL);
CREATE TABLE tasks (
  campaign TEXT NOT NULL, id TEXT NOT NULL, contract TEXT NOT NULL, folder TEXT NOT NULL, task TEXT NOT NULL,
  start TEXT NOT NULL, PRIMARY KEY (campaign, id)
);
CREATE TABLE runs (
  id TEXT PRIMARY KEY, campaign TEXT NOT NULL, task TEXT NOT NULL, model TEXT NOT NULL, follows TEXT,
  finished_at TEXT, result TEXT, answers TEXT
);
CREATE INDEX runs_by_campaign ON runs (campaign);
CREATE TABLE attempts (
  run TEXT NOT NULL, number INTEGER NOT NULL, attempt TEXT NOT NULL, PRIMARY KEY (run, number)
);
CREATE TABLE calls (
  id INTEGER PRIMARY KEY, campaign TEXT NOT NULL, run TEXT NOT NULL, attempt INTEGER NOT NULL, at TEXT NOT NULL,
  tokens INTEGER NOT NULL, usd TEXT, price TEXT, request TEXT NOT NULL, delivery TEXT, settled TEXT
);
CREATE INDEX calls_by_attempt ON calls (run, attempt);
CREATE TABLE events (run TEXT NOT NULL, at TEXT NOT NULL, type TEXT NOT NULL, attempt INTEGER);
CREATE INDEX events_by_run ON events (run);
CREATE TABLE operations (run TEXT NOT NULL, attempt INTEGER NOT NULL, id TEXT, PRIMARY KEY (run, attempt));
CREATE TABLE visits (
  key TEXT PRIMARY KEY, visitor TEXT NOT NULL, at TEXT NOT NULL, campaign TEXT NOT NULL, run TEXT NOT NULL
);
`;

// Some journals of version 1 have the agents' tables already.
const TO_VERSION_2 = `
CREATE TABLE IF NOT EXISTS sessions (
  run TEXT NOT NULL, attempt INTEGER NOT NULL, session TEXT NOT NULL, PRIMARY KEY (run, attempt)
);
CREATE TABLE IF NOT EXISTS bodies (
  run TEXT NOT NULL, attempt INTEGER NOT NULL, digest TEXT NOT NULL, place INTEGER NOT NULL, text TEXT NOT NULL,
  PRIMARY KEY (run, attempt, digest)
);
ALTER TABLE calls ADD COLUMN protocol TEXT;
PRAGMA user_version = ${JOURNAL_VERSION};
`;

function versionOf(database: Database): number {
  return database.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
}

/** Makes the tables of a new journal, brings an older one up to date, and refuses one that a newer patchdesk wrote. */
export function prepareSchema(database: Database): void {
  const version = versionOf(database);
  if (version > JOURNAL_VERSION) {
    throw new InputError(
      `${database.path} is a version ${version} journal, and this patchdesk reads up to version ${JOURNAL_VERSION}. ` +
        'Upgrade patchdesk, or work in another folder.',
    );
  }
  database.script('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON');
  if (version === JOURNAL_VERSION) return;
  database.durableStep(() => {
    // Another process may have made them since the first look.
    if (versionOf(database) === 0) database.script(TABLES);
    if (versionOf(database) < JOURNAL_VERSION) database.script(TO_VERSION_2);
  });
}
