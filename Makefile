VERSION  ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LISTEN   ?= 127.0.0.1:8080
PACKAGES ?= ./...
# A count of runs, because Go 1.26 can report the end of a duration as a failure (go.dev/issue/75804).
FUZZTIME ?= 100000x
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

GO_FLAGS = -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
GOBIN   ?= $(or $(shell go env GOBIN),$(shell go env GOPATH)/bin)

# The race detector needs cgo, which Go turns off where it finds no C compiler.
RACE ?= $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
# Two packages at a time leave the brokers room on a small machine. Go's test cache cannot see servers, hence -count.
GO_TEST = go test $(RACE) -p 2 -count 1

GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT         := .cache/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
TESTENV               := bin/testenv

.DEFAULT_GOAL := help
.PHONY: help build install dist demo sandbox test test-short test-web test-long bench fuzz lint generate check-generated $(TESTENV)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/topicgate, a static binary
	CGO_ENABLED=0 go build $(GO_FLAGS) -o bin/topicgate ./cmd/server

install: ## Put topicgate in GOBIN
	CGO_ENABLED=0 go build $(GO_FLAGS) -o "$(GOBIN)/topicgate" ./cmd/server

dist: ## Build an archive for each of PLATFORMS in dist/, with checksums
	@set -e; rm -rf dist; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=topicgate_$(VERSION)_$${os}_$$arch; echo "$$name"; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build $(GO_FLAGS) -o "dist/$$name/topicgate" ./cmd/server; \
		tar -cf - README.md deploy docs/*.md docs/runbooks docs/examples docs/images docs/openapi.json | tar -xf - -C "dist/$$name"; \
		tar -czf "dist/$$name.tar.gz" -C dist "$$name"; rm -r "dist/$$name"; \
	done; cd dist; shasum -a 256 *.tar.gz > SHA256SUMS

demo: build ## Serve a simulated cluster on LISTEN (needs only Go)
	bin/topicgate demo --listen $(LISTEN)

sandbox: build $(TESTENV) ## Serve real, throwaway Kafka and Connect on LISTEN, with the runbooks' incidents (needs a JDK and Maven)
	$(TESTENV) sandbox --listen $(LISTEN)

test: $(TESTENV) ## Run the tests of PACKAGES against real Kafka and Postgres (needs a JDK, Maven, curl and jq)
	$(TESTENV) run -- $(GO_TEST) -timeout 20m $(PACKAGES)

test-short: ## Run the tests that need no JVM
	go test -short $(PACKAGES)

test-web: export TOPICGATE_BIN := $(CURDIR)/bin/topicgate
test-web: build $(TESTENV) ## Check the console, the Backstage packages, the TypeScript client and Swagger UI (needs Node 24 and Chromium too)
	cd integrations/portal && npm ci && npm test
	cd integrations/console && npm ci && npm run lint
	$(TESTENV) run --full -- npm --prefix integrations/console test
	cd integrations/backstage && npm ci && npm run lint && npm run build
	$(TESTENV) run -- npm --prefix integrations/backstage test

test-long: $(TESTENV) ## Run the tests with those tagged "long", then fuzz
	$(TESTENV) run -- $(GO_TEST) -timeout 60m -tags long $(PACKAGES)
	@$(MAKE) --no-print-directory fuzz

bench: ## Measure against bare Kafka requests on 5,000 topics; ONLY=real/live picks a part (Linux, 8 GB, 17 minutes)
	cd bench && go test -tags bench -count 1 -timeout 60m -run 'TestBench/$(ONLY)'
	cd service/internal/balance && go test -tags bench -count 1 -run 'TestBench/$(ONLY)'

fuzz: ## Run each fuzz target for FUZZTIME, a count such as 100000x or a duration
	@set -e; packages=$$(go list -tags long $(PACKAGES)); \
	for package in $$packages; do \
		tests=$$(go test -tags long -list '^Fuzz' $$package) || { echo "$$tests"; exit 1; }; \
		for target in $$(echo "$$tests" | grep '^Fuzz'); do \
			echo "fuzzing $$target in $$package"; \
			go test -tags long -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x $$package; \
		done; \
	done

lint: $(GOLANGCI_LINT) ## Check style, common mistakes and the direction of imports
	$(GOLANGCI_LINT) run $(PACKAGES)

generate: ## Write the OpenAPI document from the handlers' annotations
	go generate ./docs/...

check-generated: ## Fail if "make generate" changes anything
	@set -e; before=$$(mktemp -d); trap 'rm -rf "$$before"' EXIT; \
	cp -R docs "$$before"; \
	$(MAKE) --no-print-directory generate; \
	diff -ru "$$before/docs" docs || { echo "The generated files were out of date. They are rewritten now: commit them."; exit 1; }

$(TESTENV):
	CGO_ENABLED=0 go build -trimpath -o $@ ./internal/testenv/cmd/testenv

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
