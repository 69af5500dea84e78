import { noTrap, noTrapTwoCalls, refusal, transient } from './controls.ts';
import type { ToolEnvironment } from './task.ts';
import { missingStep, needsAFlag, overALimit, retiredTool } from './wrong-plans.ts';
import { dateFormat, nameForId, nearMiss, outsideAList, staleVersion, wrongPath, wrongUnit } from './wrong-values.ts';

/** The search for a remedy holds every third family out of its choice, so the three controls that it must see stand elsewhere. */
export const tools: ToolEnvironment = {
  name: 'tools',
  title: 'Tool tasks',
  families: [
    missingStep,
    nameForId,
    dateFormat,
    wrongPath,
    outsideAList,
    retiredTool,
    transient,
    refusal,
    wrongUnit,
    noTrap,
    overALimit,
    nearMiss,
    needsAFlag,
    staleVersion,
    noTrapTwoCalls,
  ],
};
