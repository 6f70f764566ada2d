// The servers are started by the helpers of Backstage's tests. Those find their one package, pg, here,
// so that these tests run without Backstage's being installed.
import { registerHooks } from 'node:module';

registerHooks({
  resolve: (specifier, context, next) =>
    next(specifier, specifier === 'pg' ? { ...context, parentURL: import.meta.url } : context),
});
