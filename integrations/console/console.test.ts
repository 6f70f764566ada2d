// One process, so that the scenarios share one service and one browser.
import './scenarios/signIn.ts';
import './scenarios/requester.ts';
import './scenarios/approver.ts';
import './scenarios/operator.ts';
import './scenarios/once.ts';
import './scenarios/stale.ts';
import './scenarios/guards.ts';
import './scenarios/reach.ts';
import './scenarios/states.ts';
