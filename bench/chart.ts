import type { Measurement } from './measure.js';

const ROW = 24;
const LEFT = 240;
const WIDTH = 400;

/** An SVG bar chart of how many times faster than the plain loop the library is, beside the floor's limit. */
export function chart(measurements: Measurement[]): string {
  const longest = Math.max(...measurements.map(({ loop, floor, library }) => loop / Math.min(floor, library)));
  const bar = (y: number, ratio: number, color: string): string =>
    `<rect x="${LEFT}" y="${y}" width="${((ratio / longest) * WIDTH).toFixed(1)}" height="16" rx="2" fill="${color}"/>`;
  const rows = measurements.map(({ name, loop, floor, library }, i) => {
    const y = 44 + i * ROW;
    const label = `<text x="${LEFT - 8}" y="${y + 12}" text-anchor="end">${name}</text>`;
    const value = `<text x="${LEFT + 5}" y="${y + 12}" fill="#fff" font-weight="600">${(loop / library).toFixed(1)}x</text>`;
    return label + bar(y, loop / floor, '#dde3ec') + bar(y, loop / library, '#2458c5') + value;
  });
  const size = `width="${LEFT + WIDTH + 20}" height="${56 + rows.length * ROW}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="system-ui, sans-serif" font-size="12" fill="#1c2330">
<title>Speed beside a tuned JavaScript loop</title>
<rect ${size} rx="6" fill="#fff"/>
<text x="16" y="26" font-size="14">Times faster than a tuned JavaScript loop. Grey: only copying the bytes in and out.</text>
${rows.join('\n')}
</svg>
`;
}
