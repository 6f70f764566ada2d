import type { Finding } from '../api/types.ts';

const ranks: Record<Finding['severity'], number> = { critical: 0, error: 1, warning: 2, info: 3 };

export const worstFirst = (a: Finding, b: Finding) => ranks[a.severity] - ranks[b.severity];
