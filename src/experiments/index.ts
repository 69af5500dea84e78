import type { Experiment } from './experiment.ts';
import { probeExperiment } from './probe/index.ts';
import { remedyExperiment } from './remedy/index.ts';
import { rolloutsExperiment } from './rollouts/index.ts';
import { routingExperiment } from './routing/index.ts';
import { whyExperiment } from './why/index.ts';

export const experiments: Experiment[] = [
  probeExperiment,
  rolloutsExperiment,
  routingExperiment,
  remedyExperiment,
  whyExperiment,
];
