import { type Measurement, type MeasureOptions, measure } from './measure.js';
import { workloadNamed } from './workloads.js';

function measureByName(name: string, options: MeasureOptions): Promise<Measurement> {
  return measure(workloadNamed(name), options);
}

Object.assign(globalThis, { measureByName });
