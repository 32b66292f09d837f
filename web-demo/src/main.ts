import { CurrentModel } from './model/current.js';
import { acceptDrops } from './model/files.js';
import { Address } from './ui/address.js';
import { h } from './ui/dom.js';
import { bitsView } from './views/bits/view.js';
import { inspectView } from './views/inspect/view.js';
import { operatorsView } from './views/operators/view.js';
import { shrinkView } from './views/shrink/view.js';
import { similarView } from './views/similar/view.js';
import { sparseView } from './views/sparse/view.js';
import { speedView } from './views/speed/view.js';

interface View {
  id: string;
  label: string;
  address: Address;
  create: (address: Address, current: CurrentModel) => HTMLElement;
  /** Made on the first visit and then kept, so that the view is found as it was left. */
  element?: HTMLElement;
}

function view(id: string, label: string, create: View['create']): View {
  return { id, label, create, address: new Address(id, h('a', {}, label)) };
}

const HOME = view('inspect', 'Inspect', inspectView);
const MODEL_VIEWS = [HOME, view('shrink', 'Shrink', shrinkView), view('similar', 'Similar rows', similarView)];
const VIEWS = [
  ...MODEL_VIEWS,
  view('bits', 'Bits', bitsView),
  view('sparse', 'Sparse', sparseView),
  view('operators', 'Operators', operatorsView),
  view('speed', 'Speed', speedView),
];
const current = new CurrentModel(MODEL_VIEWS.map(({ address }) => address));

function showAddressedView(): void {
  const [, id, query = ''] = /^#(\w+)\??(.*)/.exec(location.hash) ?? [];
  const shown = VIEWS.find((each) => each.id === id) ?? HOME;
  for (const { address, element } of VIEWS) {
    address.link.ariaCurrent = address === shown.address ? 'page' : null;
    if (element) element.hidden = address !== shown.address;
  }
  shown.address.receive(query);
  if (!shown.element) {
    shown.element = h('div', { id: `${shown.id}-view` }, shown.create(shown.address, current));
    document.querySelector('main')?.append(shown.element);
  }
  document.title = `${shown.label} · tensorbits`;
}

document.querySelector('nav')?.append(...VIEWS.map(({ address }) => address.link));
addEventListener('hashchange', showAddressedView);
showAddressedView();
acceptDrops((files) => {
  if (!MODEL_VIEWS.some(({ address }) => address.link.ariaCurrent)) {
    history.pushState(null, '', HOME.address.link.hash);
    showAddressedView();
  }
  current.opener?.openDropped(files);
});
