// Uses the demo in a frame, for browsers that no test can drive from outside.
const frame = document.querySelector('iframe');

/** Shorter than the test's own, so that a stop that is stuck says where, and the later ones are still made. */
const STEP_PATIENCE = 60_000;

/** Uncaught errors, and breaches of the page's policy. */
export const problems = [];
const saved = [];

export const inSight = (selector) =>
  [...frame.contentDocument.querySelectorAll(selector)].filter((element) => element.getClientRects().length > 0);
export const texts = (selector) => inSight(selector).map(({ textContent }) => textContent);
const labelled = (selector, text) => inSight(selector).find(({ textContent }) => textContent.startsWith(text));
export const field = (label) => labelled('label', label).control;
export const fact = (name) => labelled('dt', name).nextElementSibling.textContent;

export async function until(find) {
  const deadline = performance.now() + STEP_PATIENCE;
  for (;;) {
    const found = find();
    if (found) return found;
    if (performance.now() > deadline) throw new Error(`Waited in vain at ${frame.contentWindow.location} for ${find}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

export const settled = () =>
  until(() => inSight('h1').length > 0 && !frame.contentDocument.querySelector('.activity.busy'));

/** Waits for the load that `start` begins. */
export async function load(start) {
  await new Promise((resolve) => {
    frame.onload = resolve;
    start(frame);
  });
  const page = frame.contentWindow;
  for (const type of ['error', 'unhandledrejection', 'securitypolicyviolation'])
    page.addEventListener(type, (event) =>
      problems.push(`${type}: ${event.message ?? event.reason ?? event.blockedURI}`),
    );
  // A download would leave the page, so its Blob is taken on the way.
  page.URL.createObjectURL = (blob) => {
    saved.push(blob);
    return '';
  };
  await settled();
}

export function click(text) {
  inSight('button')
    .find(({ textContent }) => textContent === text)
    .click();
}

export function press(text) {
  click(text);
  return settled();
}

export async function goTo(name) {
  const link = labelled('nav a', name);
  link.click();
  await until(() => link.ariaCurrent);
  await settled();
}

export function enter(label, value) {
  const control = field(label);
  control.value = value;
  control.dispatchEvent(new Event('input', { bubbles: true }));
  return settled();
}

export async function openFile(url, name) {
  const transfer = new DataTransfer();
  transfer.items.add(new File([await (await fetch(url)).blob()], name));
  const input = labelled('button', 'Open a model').nextElementSibling;
  input.files = transfer.files;
  input.dispatchEvent(new Event('change'));
  await settled();
}

export async function download(label) {
  const { prototype } = frame.contentWindow.HTMLAnchorElement;
  prototype.click = () => {};
  await press(label);
  delete prototype.click;
  return [...new Uint8Array(await saved.pop().arrayBuffer())];
}

/** How far the view reaches past the side of a phone's screen. */
export function overflowOnPhone() {
  frame.width = 340;
  frame.getBoundingClientRect();
  const { scrollWidth, clientWidth } = frame.contentDocument.documentElement;
  frame.width = 1280;
  return scrollWidth - clientWidth;
}
