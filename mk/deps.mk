# Installs what is missing: `deps` to build and test, `deps-dev` also to lint, compare and measure.
TOOLS := $(abspath build/tools)
BENCHSTAT := golang.org/x/perf/cmd/benchstat@v0.0.0-20260908200009-22c9c6c9d4da
PPROF := github.com/google/pprof@v0.0.0-20261118010117-084b33a85f63
RUFF := ruff==0.14.0

.PHONY: deps deps-dev
deps:
	@mk/install-packages.sh mk/packages.txt

deps-dev: deps
	@mk/install-packages.sh mk/packages-dev.txt
	@test -x $(TOOLS)/bin/ruff || { $(PYTHON) -m venv $(TOOLS) && $(TOOLS)/bin/pip -q install $(RUFF); }
	@test -x $(TOOLS)/bin/benchstat || GOBIN=$(TOOLS)/bin go install $(BENCHSTAT)
	@test -x $(TOOLS)/bin/pprof || GOBIN=$(TOOLS)/bin go install $(PPROF)
