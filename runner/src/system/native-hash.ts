import { hash } from 'node:crypto';
import { useHasher } from '../../../shared/digest.ts';

useHasher((data) => hash('sha256', data));
