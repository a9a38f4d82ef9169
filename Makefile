SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help

# $(call tool,NAME) is the path of a pinned tool, fetched on first use.
tool = "$$(go run ./hack/fetch $(1))"

# The race detector recompiles every dependency, so it runs only where goroutines share state.
RACE_PACKAGES := test/faults internal/collect/live internal/collect/eks internal/checks internal/analysis/rehearsal internal/controller
UNIT_PACKAGES := ./api/... ./cmd/... ./internal/... ./hack/derive ./test/scenarios ./test/compat
TEST_FLAGS ?= -timeout 20m
# The compiler yields to running tests, some of which keep time. `make vet` does the vetting.
GO_TEST = go test -vet=off -toolexec 'nice env GOGC=400' $(TEST_FLAGS)

# Where the +kubebuilder:rbac markers of the operator's role are.
RBAC_SOURCES := $(wildcard cmd/manager internal/collect internal/controller)

# Topic files add the targets that write committed files, and the files they write.
GENERATORS := generate manifests
GENERATED := api config

# The AWS SDK must never look for an instance role from a test or the demo.
export AWS_EC2_METADATA_DISABLED := true

##@ General

.PHONY: help
help: ## List the targets.
	@awk 'BEGIN {FS = ":.*## "} /^##@/ {printf "\n%s\n", substr($$0, 5)} /^[a-zA-Z0-9_-]+:.*## / {printf "  %-18s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

##@ Development

.PHONY: generate deepcopy
generate: deepcopy ## Write the deep-copy methods and the generated docs.

deepcopy:
	$(call tool,controller-gen) object paths=./api/...

.PHONY: manifests marker-manifests
manifests: marker-manifests ## Write the CRDs, the operator's role, and what is derived from them.

marker-manifests:
	$(call tool,controller-gen) crd paths=./api/... output:crd:artifacts:config=config/crd/bases
	$(call tool,controller-gen) rbac:roleName=manager-role $(RBAC_SOURCES:%=paths=./%/...) output:rbac:artifacts:config=config/rbac

.PHONY: build
build: ## Build the programs into bin/.
	go build -o bin/ ./cmd/...

.PHONY: fmt
fmt: ## Format the code.
	$(call tool,golangci-lint) fmt

.PHONY: vet
vet: ## Run go vet.
	go vet ./...

.PHONY: lint
lint: ## Run golangci-lint on all code, tests included.
	$(call tool,golangci-lint) run

.PHONY: tools
tools: ## Fetch ahead of time what the tests would fetch on demand.
	go run ./hack/fetch kubectl kwok helm promtool

.PHONY: test-unit
test-unit: ## Run the tests that need no control plane, browser or download.
	go test -vet=off $(UNIT_PACKAGES)

.PHONY: test test-race test-plain
test: tools ## Run those and the tests on real control planes; the concurrent packages run under the race detector.
	$(MAKE) --no-print-directory --keep-going --jobs=2 test-race test-plain

test-race:
	$(GO_TEST) -race $(RACE_PACKAGES:%=./%)

# When RACE_PACKAGES leaves the fault suite out, as in CI, it starts first here, since it mostly waits.
test-plain:
	$(GO_TEST) -p 3 $$(go list ./test/faults ./... | grep -v $(RACE_PACKAGES:%=-e '/%$$'))

.PHONY: test-long
test-long: accuracy test-facts test-upgrade test-scheduler-needs ## Run what takes too long for CI: accuracy, real upgrades, the facts on every version.

include $(wildcard hack/make/*.mk)

##@ Verification

.PHONY: verify
verify: deadcode ## Fail if a generated file is stale, a go.mod is untidy or a function is dead.
	go mod tidy -diff
	go -C hack/tools mod tidy -diff
	hack/verify-generated.sh "$(GENERATORS)" $(GENERATED)

# A function that only its own unit tests call is dead. The packages named *test exist for those tests.
.PHONY: deadcode
deadcode:
	dead=$$($(call tool,deadcode) -test -filter 'operator/(api|cmd|internal)/' ./cmd/... ./test/...); \
	! grep -vE '^$$|test/[^/]*\.go:|_test\.go:' <<<"$$dead"
