import { createRouteRef, createSubRouteRef } from '@backstage/frontend-plugin-api';

export const rootRouteRef = createRouteRef();

export const changeRouteRef = createSubRouteRef({ parent: rootRouteRef, path: '/changes/:id' });
