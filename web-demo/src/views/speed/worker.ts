import { measure } from '../../../../bench/measure.js';
import { WORKLOADS, type Workload } from '../../../../bench/workloads.js';
import { serve } from '../../workers/serve.js';

const ROUNDS = 5;
// Browsers coarsen their clocks, so a round repeats a small job until it has done this much.
const ELEMENTS_PER_ROUND = 2 ** 23;

const service = {
  list: () => WORKLOADS.map(({ name, code }) => ({ name, code })),
  measure: ({ index, side }: { index: number; side: number }) =>
    measure(WORKLOADS[index] as Workload, {
      side,
      rounds: ROUNDS,
      callsPerRound: Math.ceil(ELEMENTS_PER_ROUND / side ** 2),
    }),
};

export type SpeedService = typeof service;
serve(service);
