import type { Workload } from './workload.js';
import { COMPUTE, MAT_MUL_N_BITS } from './workloads/compute.js';
import { GGML } from './workloads/ggml.js';
import { NUMBERS, OTHER_NUMBERS } from './workloads/numbers.js';
import { OPERATORS, OUTER_AXES, VARIABLE } from './workloads/operators.js';
import { OTHER_PACKING, PACKING } from './workloads/packing.js';
import { OTHER_SHAPE, TRANSPOSE } from './workloads/shape.js';
import { DENSIFY, OTHER_SPARSE, SPARSIFY } from './workloads/sparse.js';
import { SPARSE_CUTTING } from './workloads/sparse-cutting.js';

export type { Workload } from './workload.js';

/** The headline workloads. */
export const WORKLOADS: Workload[] = [...PACKING, ...DENSIFY, ...TRANSPOSE, ...NUMBERS, ...OPERATORS];

/** Further formats, and layouts that are awkward for the cache. */
export const MORE_WORKLOADS: Workload[] = [
  ...OTHER_PACKING,
  ...OTHER_NUMBERS,
  ...GGML,
  SPARSIFY,
  ...OTHER_SPARSE,
  ...SPARSE_CUTTING,
  ...OUTER_AXES,
  ...OTHER_SHAPE,
  VARIABLE,
];

/** Products and searches, whose targets are leads. */
export const COMPUTE_WORKLOADS: Workload[] = [...COMPUTE, ...MAT_MUL_N_BITS];

export function workloadNamed(name: string): Workload {
  return [...WORKLOADS, ...MORE_WORKLOADS, ...COMPUTE_WORKLOADS].find((workload) => workload.name === name)!;
}
