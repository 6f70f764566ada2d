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
    - gocritic
    - misspell
    - nilerr
    - sloglint
    - unconvert
  settings:
    sloglint:
      static-msg: true # what varies goes in attributes, where it is escaped
    # Imports run one way: api -> service -> store -> core types. Tests may wire any layers together.
    # A name ending in $ is that package alone; any other includes the packages below it.
    depguard:
      rules:
        store:
          files: ["${base-path}/store/**", "!$test"]
          deny:
            - {pkg: github.com/topicgate/topicgate/api, desc: the store lies below the API}
            - {pkg: github.com/topicgate/topicgate/service, desc: the store lies below the service}
        service:
          files: ["${base-path}/service/**", "!$test"]
          deny:
            - {pkg: github.com/topicgate/topicgate/api, desc: the service lies below the API}
            - {pkg: github.com/topicgate/topicgate/service$, desc: "service uses its sub-packages, never the reverse"}
        core-types:
          files:
            - "${base-path}/internal/change/**"
            - "${base-path}/internal/cluster/**"
            - "${base-path}/internal/problem/**"
            - "!$test"
          deny:
            - {pkg: database/sql, desc: core types are free of drivers}
            - {pkg: github.com/go-chi, desc: core types are free of drivers}
            - {pkg: github.com/jackc, desc: core types are free of drivers}
            - {pkg: github.com/pressly, desc: core types are free of drivers}
            - {pkg: github.com/topicgate/topicgate/api, desc: core types lie below every layer}
            - {pkg: github.com/topicgate/topicgate/internal/connect, desc: core types lie below every layer}
            - {pkg: github.com/topicgate/topicgate/internal/kafka, desc: core types lie below every layer}
            - {pkg: github.com/topicgate/topicgate/service, desc: core types lie below every layer}
            - {pkg: github.com/topicgate/topicgate/store, desc: core types lie below every layer}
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

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
