package demo

import (
	_ "embed"
	"os"
	"path/filepath"
	"strings"

	"github.com/topicgate/topicgate/internal/config"
)

//go:embed topicgate.yaml
var configFile []byte

// Config writes the demo's config file into a folder and loads it, so it is checked like any other.
func (c *Cluster) Config(dir string) (config.Config, error) {
	path := filepath.Join(dir, "topicgate.yaml")
	if err := os.WriteFile(path, configFile, 0o600); err != nil {
		return config.Config{}, err
	}
	return config.Load(path, func(name string) (string, bool) {
		return strings.Join(c.Brokers(), ","), name == "KAFKA_BROKERS"
	})
}
