import { createRouteRef, createSubRouteRef } from '@backstage/frontend-plugin-api';

export const rootRouteRef = createRouteRef();

export const changeRouteRef = createSubRouteRef({ parent: rootRouteRef, path: '/changes/:id' });

export const findingsRouteRef = createSubRouteRef({ parent: rootRouteRef, path: '/findings' });

export const topicRouteRef = createSubRouteRef({ parent: rootRouteRef, path: '/clusters/:cluster/topics/:topic' });
