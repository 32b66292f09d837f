export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

/** Makes an element. Strings become text nodes, so nothing that passes through here is read as markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Child | Child[])[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  element.append(...children.flat().filter((child) => child !== undefined && child !== false));
  return element;
}

/** Sets CSS custom properties, which a strict Content Security Policy allows where it forbids `style` attributes. */
export function styled<Target extends HTMLElement>(element: Target, variables: Record<string, number>): Target {
  for (const [name, value] of Object.entries(variables)) element.style.setProperty(`--${name}`, String(value));
  return element;
}

export function button(label: string, onClick: () => void, attributes: Attributes = {}): HTMLButtonElement {
  const element = h('button', { type: 'button', ...attributes }, label);
  element.addEventListener('click', onClick);
  return element;
}

let idCount = 0;

export function uniqueId(): string {
  return `id-${++idCount}`;
}
