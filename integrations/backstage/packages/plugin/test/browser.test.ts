// One process, so that the scenarios share one bundle, service and browser.
import './scenarios/approvals.ts';
import './scenarios/teams.ts';
import './scenarios/plans.ts';
import './scenarios/topic.ts';
import './scenarios/states.ts';
