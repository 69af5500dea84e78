import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);
const manifest: { version: string; dependencies: Record<string, string> } = require('#package');

export const VERSION: string = manifest.version;
export const RUNTIME_VERSION: string = manifest.dependencies['onnxruntime-node'];
export const PACKAGE_FOLDER: string = dirname(require.resolve('#package'));
