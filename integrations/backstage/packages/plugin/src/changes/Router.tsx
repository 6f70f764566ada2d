import { BreadcrumbEntry, useRouteRef, useRouteRefParams } from '@backstage/frontend-plugin-api';
import { changeRouteRef } from '../routes.ts';
import { ApprovalsPage } from './ApprovalsPage.tsx';
import { ChangePage } from './ChangePage.tsx';

export function Router() {
  const { id } = useRouteRefParams(changeRouteRef);
  const route = useRouteRef(changeRouteRef);
  if (!id || !route) {
    return <ApprovalsPage />;
  }
  return (
    <BreadcrumbEntry entry={{ label: id, href: route({ id }) }}>
      <ChangePage id={id} />
    </BreadcrumbEntry>
  );
}
