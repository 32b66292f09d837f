// What is kept of an IR's XML: its layers, joined by their edges, and its rt_info.
import { quote, refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { checkLimit } from '../../io/limits.js';
import { MAX_TENSORS } from '../../tensors/limits.js';
import { type Attribute, type Visitor, visitXml } from './xml.js';

const OLDEST_VERSION = 10;
/** About the memory that each takes. */
const COSTS = { constant: 700, layer: 200, entry: 128 };

/** The attributes of a Const layer and its `<data>`, unchecked. */
export interface ConstantData {
  readonly name: string;
  readonly elementType: string | undefined;
  readonly shape: string | undefined;
  readonly offset: string | undefined;
  readonly size: string | undefined;
}

export interface Layer {
  readonly type: string;
  /** The ids of its input ports, in order. */
  readonly ports: (string | undefined)[];
  /** The layer that feeds each of `ports`. */
  readonly inputs: (Layer | undefined)[];
  readonly consumers: Layer[];
  constant?: ConstantData;
  broadcast?: string | undefined;
  /** The type that a Convert gives. */
  destination?: string | undefined;
}

export interface Network {
  /** Those of nested bodies too, in the file's order. */
  readonly layers: Layer[];
  readonly metadata: Map<string, unknown>;
}

interface Edge {
  readonly layers: ReadonlyMap<string | undefined, Layer>;
  readonly from: string | undefined;
  readonly to: string | undefined;
  readonly port: string | undefined;
}

class NetworkVisitor implements Network {
  readonly layers: Layer[] = [];
  readonly metadata = new Map<string, unknown>();
  readonly edges: Edge[] = [];

  constructor(private readonly header: Header) {}

  readonly root: Visitor = (element, attribute) => {
    if (element !== 'net')
      refuseFile(`the file is an HTML or XML page that starts with ${quote(element)}; expected OpenVINO's "net"`);
    const version = Number(attribute('version'));
    if (!(version >= OLDEST_VERSION))
      refuseFile(`the OpenVINO IR version is ${version}; expected ${OLDEST_VERSION} or later`);
    this.metadata.set('name', attribute('name')).set('version', version);
    const graph = this.#graph();
    return (child, ofChild) => (child === 'rt_info' || child === 'meta_data' ? this.#info('') : graph(child, ofChild));
  };

  /** Older files name an entry by its element, and newer ones by an attribute. */
  #info(prefix: string): Visitor {
    return (element, attribute) => {
      const key = prefix + ((element === 'info' && attribute('name')) || element);
      const value = attribute('value');
      this.header.spend(COSTS.entry + key.length);
      if (value !== undefined && !this.metadata.has(key)) this.metadata.set(key, value);
      return this.#info(`${key}.`);
    };
  }

  /** Layer ids start again in each graph. */
  #graph(): Visitor {
    const layers = new Map<string | undefined, Layer>();
    const visitLayer: Visitor = (element, attribute) =>
      element === 'layer' ? this.#layer(attribute, layers) : undefined;
    const visitEdge: Visitor = (element, attribute) => {
      if (element !== 'edge') return;
      this.header.spend(COSTS.entry);
      this.edges.push({ layers, from: attribute('from-layer'), to: attribute('to-layer'), port: attribute('to-port') });
    };
    return (element) => (element === 'layers' ? visitLayer : element === 'edges' ? visitEdge : undefined);
  }

  #layer(attribute: Attribute, graph: Map<string | undefined, Layer>): Visitor {
    const [id, type = ''] = [attribute('id'), attribute('type')];
    const layer: Layer = { type, ports: [], inputs: [], consumers: [] };
    if (graph.has(id)) refuseFile(`two layers have the id ${quote(String(id))}`);
    graph.set(id, layer);
    this.header.spend(type === 'Const' ? COSTS.constant : COSTS.layer);
    checkLimit(this.layers.push(layer), MAX_TENSORS, 'the number of layers');

    const name = type === 'Const' ? (attribute('name') ?? '') : '';
    const describe = (data: Attribute): ConstantData => ({
      name,
      elementType: data('element_type'),
      shape: data('shape'),
      offset: data('offset'),
      size: data('size'),
    });
    if (type === 'Const') layer.constant = describe(() => undefined);
    const visitPort: Visitor = (element, ofPort) => {
      this.header.spend(COSTS.entry);
      if (element === 'port') layer.ports.push(ofPort('id'));
    };
    return (element, ofChild) => {
      if (element === 'input') return visitPort;
      if (element.endsWith('body')) return this.#graph();
      if (element === 'data' && layer.constant) layer.constant = describe(ofChild);
      else if (element === 'data' && type === 'Convert') layer.destination = ofChild('destination_type');
      else if (element === 'data') layer.broadcast = ofChild('auto_broadcast');
      return undefined;
    };
  }
}

export async function readNetwork(header: Header): Promise<Network> {
  const network = new NetworkVisitor(header);
  await visitXml(header, network.root);
  if (network.metadata.size === 0) refuseFile('the XML is truncated: it has no "net"');
  for (const { layers, from, to, port } of network.edges) {
    const [source, target] = [layers.get(from), layers.get(to)];
    // Ports are nearly always numbered by position, which spares a search among thousands.
    const input = target?.ports[Number(port)] === port ? Number(port) : (target?.ports.indexOf(port) ?? -1);
    if (input !== Number(port)) header.spend(target?.ports.length ?? 0);
    if (!source || !target || !(input >= 0) || target.inputs[input])
      refuseFile(
        `the edge from layer ${quote(String(from))} to ${quote(String(to))} has no layer or free port to join`,
      );
    target.inputs[input] = source;
    source.consumers.push(target);
  }
  return { layers: network.layers, metadata: network.metadata };
}
