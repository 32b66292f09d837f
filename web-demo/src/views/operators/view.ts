import { h } from '../../ui/dom.js';
import { viewHeading } from '../../ui/layout.js';
import { ctcExample } from './ctc.js';
import { gatherExample } from './gather.js';
import { mvnExample } from './mvn.js';
import { shapesExample } from './shapes.js';
import { variableExample } from './variable.js';

export function operatorsView(): HTMLElement {
  return h(
    'div',
    { class: 'stack' },
    viewHeading('Shapes and operators', 'Edit any field, and follow the elements by their colour.'),
    [shapesExample(), gatherExample(), mvnExample(), ctcExample(), variableExample()],
  );
}
