package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// It is only loaded: its addresses are examples.
func TestTheKubernetesExamplesConfigLoads(t *testing.T) {
	text, err := os.ReadFile(apitest.RepositoryFile(t, "deploy/kubernetes/topicgate.yaml"))
	var configMap struct{ Data map[string]string }
	if err != nil || yaml.Unmarshal(text, &configMap) != nil {
		t.Fatalf("the example does not start with a ConfigMap: %v", err)
	}
	dir := t.TempDir()
	for name, content := range map[string]string{
		"config/topicgate.yaml": configMap.Data["topicgate.yaml"], "secrets/database-url": "postgres://db.example.com/topicgate", "secrets/kafka-password": "password\n",
	} {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil || os.WriteFile(name, []byte(content), 0o600) != nil {
			t.Fatalf("cannot write %s: %v", name, err)
		}
	}
	loaded, err := config.Load(filepath.Join(dir, "config/topicgate.yaml"), os.LookupEnv)
	if err != nil {
		t.Fatal(err)
	}
	apitest.Equal(t, "the password", loaded.Clusters[0].SASL.Password.Reveal(), "password")
}
