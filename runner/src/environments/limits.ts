const MEGABYTE = 1024 * 1024;
export const GIGABYTE = 1024 * MEGABYTE;

export const MOST_FILES = 100_000;
export const MOST_TREE_BYTES = GIGABYTE;

/** For what a command writes to its channel, and for each file that is collected. */
export const MOST_REPORT_BYTES = 64 * MEGABYTE;
export const LOG_BYTES = 16 * 1024;

export const MEMORY_BYTES = 4 * GIGABYTE;
export const DISK_BYTES = 4 * GIGABYTE;
/** Threads count as processes. */
export const MOST_PROCESSES = 2048;
