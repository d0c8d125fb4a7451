export * from './v1/common.ts';
