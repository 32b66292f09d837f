/** Rows and columns that each arrow key moves by. */
export const ARROW_STEPS: Readonly<Record<string, readonly [number, number]>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** Makes a group of items one tab stop, within which the arrow keys move. */
export function moveFocusWithArrows(items: readonly HTMLElement[], columns = 1): void {
  items.forEach((item, position) => {
    item.tabIndex = position === 0 ? 0 : -1;
    item.addEventListener('focus', () => {
      for (const other of items) other.tabIndex = other === item ? 0 : -1;
    });
    item.addEventListener('keydown', (event) => {
      const step = ARROW_STEPS[event.key];
      if (!step) return;
      event.preventDefault();
      items[position + step[0] * columns + step[1]]?.focus();
    });
  });
}

/** Calls `point` with true while the pointer or the focus is on the element, and with false when it leaves. */
export function onPointedAt(element: HTMLElement, point: (isPointedAt: boolean) => void): void {
  for (const type of ['pointerenter', 'focus']) element.addEventListener(type, () => point(true));
  for (const type of ['pointerleave', 'blur']) element.addEventListener(type, () => point(false));
}
