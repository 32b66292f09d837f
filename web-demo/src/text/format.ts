export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Whole numbers are shown in full, others to a few significant digits. */
export function formatNumber(value: number, digits = 3): string {
  if (!Number.isFinite(value) || (Number.isInteger(value) && Math.abs(value) < 1e9)) return String(value);
  const isExtreme = Math.abs(value) < 1e-4 || Math.abs(value) >= 1e9;
  return isExtreme ? value.toExponential(digits - 1) : String(Number(value.toPrecision(digits)));
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.min(Math.floor(Math.log10(Math.max(rounded, 1)) / 3), units.length - 1);
  return `${formatNumber(rounded / 1000 ** power)} ${units[power]}`;
}

export function formatShape(shape: readonly number[]): string {
  return shape.length === 0 ? 'scalar' : shape.join(' × ');
}
