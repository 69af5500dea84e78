/** `backfire-arena/testing`: the conformance suite, for a plug-in's own tests. */
export { checkGame, checkHarness } from './arena/conformance.ts';
