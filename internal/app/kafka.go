package app

import (
	"crypto/tls"
	"fmt"
	"sync/atomic"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/kafka"
	"github.com/topicgate/topicgate/internal/kafka/tokens"
)

// KafkaOptions says how to reach a cluster. It reads the files that the settings name, and contacts nothing.
func KafkaOptions(settings config.Cluster) (options kafka.Options, err error) {
	options = kafka.Options{Brokers: settings.Brokers, ClusterID: settings.ClusterID, ReadOnly: settings.ReadOnly}
	if settings.TLS == nil && settings.SASL != nil && settings.SASL.Mechanism == config.AWSMSKIAM {
		settings.TLS = &config.TLS{} // MSK takes IAM over TLS only
	}
	if settings.TLS != nil {
		options.TLS, err = kafkaTLS(*settings.TLS)
	}
	if settings.SASL != nil && err == nil {
		options.Login, err = kafkaLogin(*settings.SASL)
	}
	if err != nil {
		return options, fmt.Errorf("the cluster %s: %w", settings.Name, err)
	}
	return options, nil
}

// kafkaTLS reads the files again for each connection. While they are half replaced, the last good ones serve.
func kafkaTLS(files config.TLS) (func() *tls.Config, error) {
	first, err := files.Load()
	if err != nil {
		return nil, err
	}
	var good atomic.Pointer[tls.Config]
	good.Store(first)
	return func() *tls.Config {
		if latest, err := files.Load(); err == nil {
			good.Store(latest)
		}
		return good.Load()
	}, nil
}

func kafkaLogin(s config.SASL) (*kafka.Login, error) {
	switch s.Mechanism {
	case config.Plain:
		return kafka.Plain(s.Username, s.Password.Reveal()), nil
	case config.ScramSHA256:
		return kafka.ScramSHA256(s.Username, s.Password.Reveal()), nil
	case config.ScramSHA512:
		return kafka.ScramSHA512(s.Username, s.Password.Reveal()), nil
	case config.OAuthBearer:
		trust, err := config.TLS{CAFile: s.TokenCAFile}.Load()
		if err != nil {
			return nil, fmt.Errorf("sasl.token_ca_file: %w", err)
		}
		client := tokens.Client{TokenURL: s.TokenURL, ID: s.ClientID, Secret: s.ClientSecret.Reveal(), Scopes: s.Scopes, Audience: s.Audience, TLS: trust}
		return kafka.Bearer(tokens.ForClient(client), s.Extensions), nil
	case config.AWSMSKIAM:
		if s.AccessKeyID == "" {
			return kafka.Bearer(tokens.ForMSK(s.Region), nil), nil
		}
		return kafka.Bearer(tokens.ForMSKKey(s.Region, s.AccessKeyID, s.SecretAccessKey.Reveal(), s.SessionToken.Reveal()), nil), nil
	}
	return nil, fmt.Errorf("there is no SASL mechanism %q", s.Mechanism)
}
