// What a tab remembers across reloads. A browser may forbid that or have no room, and the page then works without.

export function remember(key: string, value: unknown): void {
  try {
    sessionStorage.setItem(`tensorbits.${key}`, JSON.stringify(value));
  } catch {}
}

export function recall<Value>(key: string): Value | undefined {
  try {
    return JSON.parse(sessionStorage.getItem(`tensorbits.${key}`) ?? 'null') ?? undefined;
  } catch {
    return undefined;
  }
}
