import { createBackendFeatureLoader } from '@backstage/backend-plugin-api';
import { catalogModule } from './catalogModule';
import { scaffolderModule } from './scaffolderModule';

export { catalogModule, scaffolderModule };

/** Both modules. A backend that runs only the catalog or only the scaffolder adds that one by name. */
export default createBackendFeatureLoader({ loader: () => [catalogModule, scaffolderModule] });
