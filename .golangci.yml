version: "2"

run:
  build-tags: [e2e, bench, conformance]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [leasehold.dev/leasehold]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - funlen
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - godox
    - gosec
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - predeclared
    - reassign
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      # These rules hold the direction of imports that docs/architecture.md describes. They go by folder, so they cover new packages.
      rules:
        # The API imports nothing else of ours.
        apis:
          list-mode: lax
          files:
            - "**/apis/**"
            - "!$test"
          deny:
            - {pkg: leasehold.dev/leasehold/fn, desc: imports run downwards}
            - {pkg: leasehold.dev/leasehold/package, desc: imports run downwards}
        # Core imports only itself and the API.
        core:
          list-mode: lax
          files:
            - "**/fn/internal/core/**"
            - "!$test"
          allow:
            - leasehold.dev/leasehold/fn/internal/core
          deny:
            - {pkg: leasehold.dev/leasehold/fn, desc: imports run downwards}
        # The kinds of store and the network flows know no stage.
        datastore:
          list-mode: lax
          files:
            - "**/fn/internal/datastore/**"
            - "**/fn/internal/network/**"
            - "!$test"
          allow:
            - leasehold.dev/leasehold/fn/internal/core
            - leasehold.dev/leasehold/fn/internal/datastore
          deny:
            - {pkg: leasehold.dev/leasehold/fn, desc: imports run downwards}
        # Composers may use each other, and no other stage.
        compose:
          list-mode: lax
          files:
            - "**/fn/internal/pipeline/compose/**"
            - "!$test"
          allow:
            - leasehold.dev/leasehold/fn/internal/core
            - leasehold.dev/leasehold/fn/internal/datastore
            - leasehold.dev/leasehold/fn/internal/network
            - leasehold.dev/leasehold/fn/internal/pipeline/compose
          deny:
            - {pkg: leasehold.dev/leasehold/fn, desc: a composer imports no other stage}
        # Admit builds no resource.
        admit:
          list-mode: lax
          files:
            - "**/fn/internal/pipeline/admit/**"
            - "!$test"
          allow:
            - leasehold.dev/leasehold/fn/internal/core
            - leasehold.dev/leasehold/fn/internal/datastore
            - leasehold.dev/leasehold/fn/internal/network
            - leasehold.dev/leasehold/fn/internal/pipeline/admit
          deny:
            - {pkg: leasehold.dev/leasehold/fn, desc: admit imports no composer}
        # Report reads what was composed and gated, and changes nothing.
        report:
          list-mode: lax
          files:
            - "**/fn/internal/pipeline/report/**"
            - "!$test"
          allow:
            - leasehold.dev/leasehold/fn/internal/core
            - leasehold.dev/leasehold/fn/internal/datastore
            - leasehold.dev/leasehold/fn/internal/pipeline/gate
            - leasehold.dev/leasehold/fn/internal/pipeline/report
          deny:
            - {pkg: leasehold.dev/leasehold/fn, desc: report imports no composer}
        # Gate and deliver do not know what a resource is.
        travel:
          list-mode: lax
          files:
            - "**/fn/internal/pipeline/gate/**"
            - "**/fn/internal/pipeline/deliver/**"
            - "!$test"
          allow:
            - leasehold.dev/leasehold/fn/internal/core
          deny:
            - {pkg: leasehold.dev/leasehold/fn, desc: gate and deliver import only core}
        # Between decode and encode there is no protocol, clock, randomness, network or caller.
        pure:
          list-mode: lax
          files:
            - "**/fn/internal/core/**"
            - "**/fn/internal/datastore/**"
            - "**/fn/internal/network/**"
            - "**/fn/internal/pipeline/**"
            - "!$test"
          allow:
            - github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath
          deny:
            - {pkg: time, desc: the pipeline is pure}
            - {pkg: os, desc: the pipeline is pure}
            - {pkg: math/rand, desc: the pipeline is pure}
            - {pkg: crypto/rand, desc: the pipeline is pure}
            - {pkg: net$, desc: the pipeline is pure}
            - {pkg: net/http, desc: the pipeline is pure}
            - {pkg: google.golang.org, desc: the pipeline is pure}
            - {pkg: github.com/crossplane, desc: the pipeline is pure}
            - {pkg: leasehold.dev/leasehold/fn/internal/function, desc: imports run downwards}
            - {pkg: leasehold.dev/leasehold/fn/internal/cli, desc: imports run downwards}
            - {pkg: leasehold.dev/leasehold/fn/hack, desc: imports run downwards}
        # The product imports no tooling and no test double.
        product:
          list-mode: lax
          files:
            - "**/fn/cmd/**"
            - "**/fn/internal/**"
            - "!$test"
          deny:
            - {pkg: leasehold.dev/leasehold/fn/hack, desc: tooling is not shipped}
            - {pkg: leasehold.dev/leasehold/test, desc: test doubles are not shipped}
    exhaustive:
      default-signifies-exhaustive: true
    funlen:
      lines: 70
      statements: 45
    gocognit:
      min-complexity: 25
    gosec:
      excludes:
        - G304 # Reading the files that a user names is the CLI's job.
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test:
        begin: false
      tb:
        begin: false
  exclusions:
    presets: [std-error-handling]
    rules:
      # A table of cases is long, not complex.
      - path: _test\.go$
        linters: [funlen, gocognit]
      # Tests and build tools run programs, write shareable files and seed their randomness, on purpose.
      - path: ^(test|fn/hack|package/release)/|_test\.go$
        linters: [gosec]
