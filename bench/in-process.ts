// Measures one workload beside the peers, and prints the result as JSON. Its arguments are: name, side, rounds.
import { measure } from './measure.js';
import { onnxPeer } from './onnx-peer.js';
import { tfjsPeer } from './tfjs-peer.js';
import { workloadNamed } from './workloads.js';

const [name, side, rounds] = process.argv.slice(2) as [string, string, string];
const peers = { onnx: onnxPeer, tfjs: tfjsPeer };
console.log(JSON.stringify(await measure(workloadNamed(name), { side: Number(side), rounds: Number(rounds), peers })));
