/** `backfire-arena/testing`: the conformance suite, for a plug-in's own tests. */
export { checkGame, checkHarness, checkTasks } from './arena/conformance.ts';
