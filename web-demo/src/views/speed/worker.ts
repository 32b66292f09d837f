import { measure } from '../../../../bench/measure.js';
import { COMPUTE } from '../../../../bench/workloads/compute.js';
import { WORKLOADS, type Workload } from '../../../../bench/workloads.js';
import { serve } from '../../workers/serve.js';

const ROUNDS = 5;
// Browsers coarsen their clocks, so a round repeats a small job until it has done this much.
const ELEMENTS_PER_ROUND = 2 ** 23;

const GROUPS = { 'Products and searches': COMPUTE, 'Packing, converting and operators': WORKLOADS };
const ALL = Object.entries(GROUPS).flatMap(([group, workloads]) =>
  workloads.map((workload) => ({ group, ...workload })),
);

const service = {
  list: () => ALL.map(({ group, name, code }) => ({ group, name, code })),
  measure: ({ index, side }: { index: number; side: number }) =>
    measure(ALL[index] as Workload, {
      side,
      rounds: ROUNDS,
      callsPerRound: ALL[index]?.callsPerRound ?? Math.ceil(ELEMENTS_PER_ROUND / side ** 2),
    }),
};

export type SpeedService = typeof service;
serve(service);
