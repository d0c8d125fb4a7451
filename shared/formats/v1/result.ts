export { Reason } from '../common.ts';
