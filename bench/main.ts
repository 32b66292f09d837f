import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { launchChromium } from '../scripts/lib/browser.mjs';
import { chart } from './chart.js';
import { reportFootprint } from './footprint.js';
import { type Measure, type Measurement, measure } from './measure.js';
import { asItIs } from './placement.js';
import { figure, geometricMean, lead, leadTable, table, verdict, workloadTable } from './report.js';
import type { Section } from './section.js';
import { reportSample, reportSmallCalls } from './small-calls.js';
import { race } from './timing.js';
import { sweepWidths } from './width-sweep.js';
import { COMPUTE_WORKLOADS, MORE_WORKLOADS, WORKLOADS, type Workload } from './workloads.js';

const SIDE = 4096;
/** Ten times the elements. */
const LARGE_SIDE = 13056;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    filter: { type: 'string', default: '' },
    rounds: { type: 'string', default: '15' },
    chart: { type: 'string' },
  },
});
const rounds = Number(options.rounds);
const chosen = (workloads: Workload[]): Workload[] =>
  workloads.filter(({ name }) => new RegExp(options.filter, 'i').test(name));

async function report(
  title: string,
  workloads: Workload[],
  time: (workload: Workload) => Promise<Measurement>,
): Promise<Measurement[]> {
  const row = (workloads === COMPUTE_WORKLOADS ? leadTable : workloadTable)(title);
  const measurements: Measurement[] = [];
  for (const workload of chosen(workloads)) {
    measurements.push(await time(workload));
    row(workload, measurements.at(-1)!);
  }
  return measurements;
}

/** Each workload gets a process of its own, so that none inherits another's heap or deoptimized code. */
function reportWithPeers(title: string, workloads: Workload[]): Promise<Measurement[]> {
  const program = [
    '--expose-gc',
    '--no-concurrent-array-buffer-sweeping',
    fileURLToPath(new URL('in-process.mjs', import.meta.url)),
  ];
  return report(title, workloads, async ({ name }) =>
    JSON.parse(execFileSync(process.execPath, [...program, name, `${SIDE}`, `${rounds}`], { encoding: 'utf8' })),
  );
}

async function headline(): Promise<void> {
  const measurements = await reportWithPeers('Headline workloads', WORKLOADS);
  if (measurements.length === 0) return;
  const leads = measurements.map(lead);
  const mean = (ratioOf: (times: Measurement) => number): string => figure(geometricMean(measurements.map(ratioOf)));
  console.log();
  for (const [name, key, target] of [
    ['Through windows', 'library', 1.45],
    ['In an arena', 'arena', 1.05],
  ] as const) {
    const floors = geometricMean(measurements.map((t) => t[key] / t.floor));
    console.log(
      `${name}, geometric means: ${mean((t) => t.loop / t[key])} times the loop's speed, ${figure(floors)} floors; target ${target}: ${verdict(floors <= target)}`,
    );
  }
  console.log(
    `Fresh, lead over the fastest other: least ${figure(Math.min(...leads))}, target 0.95: ${verdict(Math.min(...leads) >= 0.95)}`,
  );
  console.log(`Fresh, geometric mean of the leads: ${mean(lead)}, target 2: ${verdict(geometricMean(leads) >= 2)}`);
  console.log(`With kernels that took no time it would be ${mean((t) => (lead(t) * t.libraryFresh) / t.floorFresh)}`);
  if (options.chart) writeFileSync(options.chart, chart(measurements));
}

async function scaling(): Promise<void> {
  const row = table('Ten times the elements: time per byte beside that at the usual size', 'workload', 'ratio');
  const timePerByte = async (workload: Workload, side: number): Promise<number> => {
    const job = workload.prepare(side, asItIs);
    const out = job.allocate();
    return (
      (await race({ library: () => job.library(out) }, 3)).library /
      job.inputs.reduce((sum, input) => sum + input.byteLength, 0)
    );
  };
  for (const workload of chosen([...WORKLOADS, ...MORE_WORKLOADS])) {
    row(workload.name, figure((await timePerByte(workload, LARGE_SIDE)) / (await timePerByte(workload, SIDE))));
  }
}

/** Gives `use` a way to measure a workload in a page of its own. */
async function inChromium(use: (title: string, measureInPage: Measure) => Promise<unknown>): Promise<void> {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'in-page.ts')],
    bundle: true,
    write: false,
  });
  const browser = await launchChromium();
  try {
    await use(`Chromium ${browser.version()}`, async ({ name }, options) => {
      const page = await browser.newPage();
      await page.addScriptTag({ content: outputFiles[0]!.text });
      const call = `measureByName(${JSON.stringify(name)}, ${JSON.stringify(options)})`;
      const measurement: Measurement = await page.evaluate(call);
      await page.close();
      return measurement;
    });
  } finally {
    await browser.close();
  }
}

const chromium = (workloads: Workload[]): Promise<void> =>
  inChromium((title, measureInPage) =>
    report(title, workloads, (workload) => measureInPage(workload, { side: SIDE, rounds })),
  );

const SECTIONS: Record<string, () => unknown> = {
  headline,
  more: () => reportWithPeers('More workloads', MORE_WORKLOADS),
  small: async () => {
    await reportSmallCalls('Node', chosen(WORKLOADS), rounds, measure);
    await reportSample(rounds);
  },
  'small-chromium': () =>
    inChromium((title, measureInPage) => reportSmallCalls(title, chosen(WORKLOADS), rounds, measureInPage)),
  footprint: reportFootprint,
  widths: () => sweepWidths(SIDE, Math.min(rounds, 5)),
  scaling,
  chromium: () => chromium([...WORKLOADS, ...MORE_WORKLOADS]),
  compute: () => reportWithPeers('Products and searches', COMPUTE_WORKLOADS),
  'compute-chromium': () => chromium(COMPUTE_WORKLOADS),
};
for (const file of readdirSync(join(import.meta.dirname, 'sections'))) {
  const name = file.replace(/\.ts$/, '');
  SECTIONS[name] = async () => {
    const section: Section = await import(`./sections/${name}.ts`);
    await section.report({ rounds, side: SIDE, filter: new RegExp(options.filter, 'i') });
  };
}

console.log(`Node ${process.version} on ${cpus()[0]?.model}; medians of ${rounds} rounds`);
for (const name of positionals.length > 0
  ? positionals
  : ['headline', 'more', 'compute', 'small', 'footprint', 'widths', 'shapes']) {
  const section = SECTIONS[name];
  if (!section)
    throw new Error(`Unknown section ${name}. The sections are: ${Object.keys(SECTIONS).join(', ')}, native`);
  await section();
}
