// Package metrics publishes the service's figures to Prometheus. No label holds a topic, a group or a subject.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

var buckets = []float64{.001, .005, .025, .1, .25, 1, 2.5, 10, 60}

// Metrics is one replica's registry.
type Metrics struct {
	registry                   *prometheus.Registry
	requests, kafkaCalls       *prometheus.CounterVec
	requestTime, kafkaCallTime *prometheus.HistogramVec
}

// New returns a registry that also holds the figures of the process.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	return &Metrics{
		registry:      registry,
		requests:      counter("topicgate_http_requests_total", "Requests answered.", "route", "status"),
		requestTime:   histogram("topicgate_http_request_duration_seconds", "Time to answer a request, any wait included.", "route"),
		kafkaCalls:    counter("topicgate_kafka_requests_total", "Requests sent to Kafka, by whether they were answered.", "cluster", "api", "outcome"),
		kafkaCallTime: histogram("topicgate_kafka_request_duration_seconds", "Time that a request to Kafka took.", "cluster", "api"),
	}
}

// Handler serves the figures.
func (m *Metrics) Handler() http.Handler {
	// Anyone may scrape, so those who do so together share the work.
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{CoalesceGather: true})
}

// Request counts a reply. route is a method and a pattern, never a path.
func (m *Metrics) Request(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.requestTime.WithLabelValues(route).Observe(took.Seconds())
}

// Kafka returns what counts the requests to a cluster.
func (m *Metrics) Kafka(cluster string) func(api string, took time.Duration, err error) {
	return func(api string, took time.Duration, err error) {
		outcome := "ok"
		if err != nil {
			outcome = "error"
		}
		m.kafkaCalls.WithLabelValues(cluster, api, outcome).Inc()
		m.kafkaCallTime.WithLabelValues(cluster, api).Observe(took.Seconds())
	}
}
