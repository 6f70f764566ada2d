version: "2"

run:
  build-tags: [long, bench]
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - exhaustive
    - forbidigo
    - gocritic
    - misspell
    - nilerr
    - sloglint
    - unconvert
  settings:
    sloglint:
      static-msg: true # what varies goes in attributes, where it is escaped
    exhaustive:
      # A switch over operations or actions must name them all, so a new one cannot fall through it.
      # The pattern matches the names of all types but Op and ActionKind.
      ignore-enum-types: '\.([^AO./]\w*|A[^c]\w*|O[^p]\w*|Op\w+)$'
    forbidigo:
      forbid:
        - {pattern: '^time\.(Now|Since|Until|After|Sleep)$', msg: pure code gets the time as a fact}
    # The floors of docs/architecture.md. Each rule denies all our packages, and allows some back. Tests may wire any together.
    # A name ending in $ is that package alone; any other includes the packages below it.
    depguard:
      rules:
        text:
          list-mode: lax
          files:
            - "${base-path}/internal/text/**"
            - "${base-path}/internal/merge/**"
            - "!$test"
          allow:
            - github.com/topicgate/topicgate/internal/text/
          deny:
            - {pkg: github.com/topicgate/topicgate/, desc: helpers import nothing else of ours}
        core:
          list-mode: lax
          files:
            - "${base-path}/internal/core/**"
            - "${base-path}/internal/wire/**"
            - "!$test"
          allow:
            - github.com/topicgate/topicgate/internal/core/
            - github.com/topicgate/topicgate/internal/text/
          deny:
            - {pkg: github.com/topicgate/topicgate/, desc: core and wire types import only core and text}
        edges:
          list-mode: lax
          files:
            - "${base-path}/store/**"
            - "${base-path}/internal/kafka/**"
            - "${base-path}/internal/connect/**"
            - "!$test"
          allow:
            - github.com/topicgate/topicgate/internal/core/
            - github.com/topicgate/topicgate/internal/text/
            - github.com/topicgate/topicgate/internal/merge$
            - github.com/topicgate/topicgate/migrations$
            - github.com/topicgate/topicgate/internal/kafka
          deny:
            - {pkg: github.com/topicgate/topicgate/, desc: an outside edge imports only core and text}
        # Minted tokens are in the store.
        auth:
          list-mode: lax
          files:
            - "${base-path}/internal/auth/**"
            - "!$test"
          allow:
            - github.com/topicgate/topicgate/internal/core/
            - github.com/topicgate/topicgate/internal/text/
            - github.com/topicgate/topicgate/internal/config$
            - github.com/topicgate/topicgate/store$
          deny:
            - {pkg: github.com/topicgate/topicgate/, desc: auth lies below the service}
        # A policy's code must not be that of a built-in rule.
        config:
          list-mode: lax
          files:
            - "${base-path}/internal/config/**"
            - "!$test"
          allow:
            - github.com/topicgate/topicgate/internal/core/
            - github.com/topicgate/topicgate/internal/text/
            - github.com/topicgate/topicgate/service/rules$
          deny:
            - {pkg: github.com/topicgate/topicgate/, desc: settings lie below the service}
        service:
          list-mode: lax
          files:
            - "${base-path}/service/**"
            - "!${base-path}/service/connectors/**"
            - "!${base-path}/service/notify/**"
            - "!$test"
          allow:
            - github.com/topicgate/topicgate/internal/core/
            - github.com/topicgate/topicgate/internal/text/
            - github.com/topicgate/topicgate/internal/config$
            - github.com/topicgate/topicgate/internal/merge$
            - github.com/topicgate/topicgate/service/
            - github.com/topicgate/topicgate/store$
          deny:
            - {pkg: github.com/topicgate/topicgate/, desc: "the service imports its own packages, the store, settings and core"}
        connectors:
          list-mode: lax
          files:
            - "${base-path}/service/connectors/**"
            - "!$test"
          allow:
            - github.com/topicgate/topicgate/internal/core/
            - github.com/topicgate/topicgate/internal/text/
            - github.com/topicgate/topicgate/internal/config$
            - github.com/topicgate/topicgate/internal/connect$
            - github.com/topicgate/topicgate/service/
          deny:
            - {pkg: github.com/topicgate/topicgate/, desc: connectors is the one user of Connect's client}
        # A webhook sends the published JSON.
        notify:
          list-mode: lax
          files:
            - "${base-path}/service/notify/**"
            - "!$test"
          allow:
            - github.com/topicgate/topicgate/internal/core/
            - github.com/topicgate/topicgate/internal/text/
            - github.com/topicgate/topicgate/internal/config$
            - github.com/topicgate/topicgate/internal/wire$
            - github.com/topicgate/topicgate/service/
            - github.com/topicgate/topicgate/store$
          deny:
            - {pkg: github.com/topicgate/topicgate/, desc: notify lies below the API}
        api:
          list-mode: lax
          files:
            - "${base-path}/api/**"
            - "!$test"
          allow:
            - github.com/topicgate/topicgate/internal/core/
            - github.com/topicgate/topicgate/internal/text/
            - github.com/topicgate/topicgate/api/
            - github.com/topicgate/topicgate/docs$
            - github.com/topicgate/topicgate/internal/auth$
            - github.com/topicgate/topicgate/internal/wire$
            - github.com/topicgate/topicgate/service
          deny:
            - {pkg: github.com/topicgate/topicgate/, desc: the API reaches the store and Kafka only through the service}
        # The sweep puts back throttle rates that belong to no running step.
        engines:
          list-mode: lax
          files:
            - "${base-path}/service/plan/**"
            - "${base-path}/service/executor/**"
            - "${base-path}/service/internal/facts/**"
            - "!${base-path}/service/plan/deprecated.go"
            - "!${base-path}/service/executor/sweep.go"
            - "!$test"
          allow:
            - github.com/topicgate/topicgate/service/internal/resource/table$
            - github.com/topicgate/topicgate/service/internal/resource/fields$
          deny:
            - {pkg: github.com/topicgate/topicgate/service/internal/resource/, desc: an engine knows resources only through the table}
        resources:
          list-mode: lax
          files:
            - "${base-path}/service/internal/resource/**"
            - "!$test"
          allow:
            - github.com/topicgate/topicgate/internal/core/
            - github.com/topicgate/topicgate/internal/text/
            - github.com/topicgate/topicgate/service/internal/balance$
            - github.com/topicgate/topicgate/service/internal/brokers$
            - github.com/topicgate/topicgate/service/internal/poll$
            - github.com/topicgate/topicgate/service/internal/resource
            - github.com/topicgate/topicgate/service/placement$
            - github.com/topicgate/topicgate/service/rules$
          deny:
            - {pkg: github.com/topicgate/topicgate/, desc: a resource reaches the outside only through the contract}
        # No context, files, network or database. forbidigo keeps the clock out.
        pure:
          list-mode: lax
          files:
            - "${base-path}/internal/core/**"
            - "${base-path}/internal/text/**"
            - "${base-path}/internal/wire/**"
            - "${base-path}/service/classify/**"
            - "${base-path}/service/manifest/**"
            - "${base-path}/service/placement/**"
            - "${base-path}/service/plan/**"
            - "${base-path}/service/rules/**"
            - "${base-path}/service/workerconfig/**"
            - "${base-path}/service/internal/balance/**"
            - "${base-path}/service/internal/source/**"
            - "${base-path}/service/internal/resource/**"
            - "${base-path}/service/executor/batch.go"
            - "${base-path}/service/executor/decide.go"
            - "!${base-path}/service/internal/resource/read*.go"
            - "!${base-path}/service/internal/resource/write*.go"
            - "!${base-path}/service/internal/resource/*/read*.go"
            - "!${base-path}/service/internal/resource/*/write*.go"
            - "!$test"
          deny:
            - {pkg: context, desc: this code is pure}
            - {pkg: database/sql, desc: this code is pure}
            - {pkg: io/fs, desc: this code is pure}
            - {pkg: log, desc: this code is pure}
            - {pkg: math/rand, desc: this code is pure}
            - {pkg: net/http, desc: this code is pure}
            - {pkg: os, desc: this code is pure}
            - {pkg: github.com/go-chi, desc: this code is pure}
            - {pkg: github.com/jackc, desc: this code is pure}
            - {pkg: github.com/pressly, desc: this code is pure}
            - {pkg: github.com/topicgate/topicgate/internal/config, desc: this code is pure}
            - {pkg: github.com/topicgate/topicgate/service/baseline, desc: this code is pure}
            - {pkg: github.com/topicgate/topicgate/service/connectors, desc: this code is pure}
            - {pkg: github.com/topicgate/topicgate/service/internal/brokers, desc: this code is pure}
            - {pkg: github.com/topicgate/topicgate/service/internal/facts, desc: this code is pure}
            - {pkg: github.com/topicgate/topicgate/service/internal/poll, desc: this code is pure}
            - {pkg: github.com/topicgate/topicgate/service/inventory, desc: this code is pure}
            - {pkg: github.com/topicgate/topicgate/store, desc: this code is pure}
        kafka-clients:
          files:
            - $all
            - "!$test"
            - "!${base-path}/bench/**"
            - "!${base-path}/internal/app/demo/**"
            - "!${base-path}/internal/kafka/**"
            - "!${base-path}/internal/testenv/**"
          deny:
            - {pkg: github.com/segmentio/kafka-go, desc: reach Kafka through internal/kafka}
            - {pkg: github.com/twmb/franz-go, desc: reach Kafka through internal/kafka}
  exclusions:
    presets: [std-error-handling] # Close, Flush, os.Remove and printing
    rules:
      - linters: [forbidigo] # only the code that depguard holds pure
        path-except: '^(internal/(core|text|wire)|service/(classify|manifest|placement|plan|rules|workerconfig|internal/balance|internal/source|internal/resource))/|^service/executor/(batch|decide)\.go'
      - linters: [forbidigo]
        path: '_test\.go$|^service/internal/resource/(\w+/)?(read|write)\w*\.go$'

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
