import { refuse } from '../../core/refuse.js';

export const MAX_HEADER_BYTES = 2 ** 28;
export const MAX_PARTS = 2 ** 12;
export const MAX_NESTING = 64;

export function checkLimit(amount: number, limit: number, what: string): void {
  if (amount > limit) refuse('LIMIT', `${what} is ${amount}; the limit is ${limit}`);
}
