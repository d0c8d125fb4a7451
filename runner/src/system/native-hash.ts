import { hash } from 'node:crypto';
import { useHasher } from '../../../shared/digest.ts';

useHasher((bytes) => hash('sha256', bytes));
