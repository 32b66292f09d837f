#!/usr/bin/env node
import './index.js';
import { parentPort } from 'node:worker_threads';
import { main } from './cli/main.js';
import { serveTasks } from './cli/worker.js';

if (parentPort) serveTasks(parentPort);
else await main(process.argv.slice(2));
