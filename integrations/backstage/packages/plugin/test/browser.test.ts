// One process, so that the scenarios share one bundle, service and browser.
import './scenarios/approvals.ts';
import './scenarios/clicks.ts';
import './scenarios/teams.ts';
import './scenarios/plans.ts';
import './scenarios/steps.ts';
import './scenarios/topic.ts';
import './scenarios/findings.ts';
import './scenarios/legibility.ts';
import './scenarios/states.ts';
