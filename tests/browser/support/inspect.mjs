import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { settled } from './demo.mjs';

export const WEIGHTS = { name: 'weights', shape: [2, 4], data: Float32Array.of(0, -1.5, 2, 0, 4, 0.25, 0, 0) };

export const fact = (page, name) => page.locator(`dt:text-is("${name}") + dd:visible`).textContent();
export const figure = async (page, name) => Number((await fact(page, name)).replace('≈', ''));
export const chosen = (page) => page.getByRole('region', { name: 'Chosen tensor' });
export const title = (page) => chosen(page).locator('h2.name').textContent();
export const readout = (page) => chosen(page).locator('.readout').first().textContent();
export const rows = (page) => page.getByRole('listbox').getByRole('option');
export const alerts = async (page) => (await page.getByRole('alert').allTextContents()).join('');

export async function press(page, name) {
  await page.getByRole('button', { name, exact: true }).click();
  await settled(page);
}

/** In one task, so that the work cannot end between the two. */
export async function clickAndCancel(locator) {
  await locator.evaluate((element) => {
    element.click();
    dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape' }));
  });
  await settled(locator.page());
}

export async function pick(page, name) {
  await rows(page)
    .and(page.getByTitle(name, { exact: true }))
    .click();
  await settled(page);
}

export async function choose(page, settings) {
  for (const [label, value] of Object.entries(settings)) {
    const field = page.getByLabel(label, { exact: true }).filter({ visible: true });
    await (typeof value === 'number' ? field.fill(String(value)) : field.selectOption(value));
    await settled(page);
  }
}

export function writeFiles(demo, files) {
  return Object.entries(files).map(([name, bytes]) => {
    const path = demo.pathOf(name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
    return path;
  });
}

/** Waits for `name` to be opened or refused. */
export async function opened(page, name) {
  await page.locator('.model-line:visible, .toast:visible').getByText(name).first().waitFor();
  await settled(page);
}

/** The last of the files is the model's main one. */
export async function openFiles(demo, page, files) {
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByRole('button', { name: 'Open a model' }).click(),
  ]);
  await chooser.setFiles(writeFiles(demo, files));
  await opened(page, Object.keys(files).at(-1));
}

export async function download(page, label) {
  const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: label }).click()]);
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

export async function downloadNpy(page, Type = Float32Array) {
  const { name, bytes } = await download(page, 'Download .npy');
  const start = 10 + bytes.readUInt16LE(8);
  return {
    name,
    header: bytes.toString('latin1', 0, start),
    data: new Type(new Uint8Array(bytes.subarray(start)).buffer),
  };
}
