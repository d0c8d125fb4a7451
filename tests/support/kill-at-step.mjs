// Preloaded into the command. KILL_AT=before:N or after:N ends it with SIGKILL at the journal's Nth commit.
import Database from 'libsql';

const [side, step] = process.env.KILL_AT.split(':');
const { exec, prepare } = Database.prototype;
let commits = 0;
let isClockTick = false;

// The clock commits every second, which would give one step different numbers on different machines.
Database.prototype.prepare = function (sql) {
  const statement = prepare.call(this, sql);
  const run = statement.run.bind(statement);
  statement.run = (...parameters) => {
    isClockTick = sql.includes('SET ms =');
    return run(...parameters);
  };
  return statement;
};

Database.prototype.exec = function (sql) {
  const isDue = sql === 'COMMIT' && !isClockTick && ++commits === Number(step);
  if (!isDue || side === 'after') exec.call(this, sql);
  if (isDue) process.kill(process.pid, 'SIGKILL');
};
