import { type Measurement, type MeasureOptions, measure } from './measure.js';
import { MORE_WORKLOADS, WORKLOADS } from './workloads.js';

function measureByName(name: string, options: MeasureOptions): Promise<Measurement> {
  return measure([...WORKLOADS, ...MORE_WORKLOADS].find((workload) => workload.name === name)!, options);
}

Object.assign(globalThis, { measureByName });
