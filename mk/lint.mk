# Format, static analysis and warnings as errors. `make lint ONLY=word` narrows it as for tests.
TREE := $(shell find . -name .git -prune -o -path ./build -prune -o \
	-path ./tests/peers/rust/target -prune -o \
	-type f -printf '%P\n')
LINTED := $(call only,$(TREE))
# The cases of explain compile only with the flags that their first lines give.
LINTED_C := $(filter-out tests/programs/explain/%,$(filter %.c,$(LINTED)))
LINTED_SH := $(filter %.sh %.bash .ci/run,$(LINTED))
LINTED_PY := $(filter %.py,$(LINTED))
FORMATTED := $(filter %.c %.h %.cc,$(LINTED))

.PHONY: lint lint-includes lint-format lint-scripts format
lint: lint-includes lint-format lint-scripts $(LINTED_C:%=$(BUILD)/obj/lint/%.ok)

lint-includes: | $(AFTER_DEPS)
	@$(PYTHON) mk/check-includes.py

lint-format: | $(AFTER_DEPS)
	$(if $(FORMATTED),@clang-format --dry-run --Werror $(FORMATTED))

lint-scripts: | $(AFTER_DEPS)
	$(if $(LINTED_SH),@shellcheck $(LINTED_SH))
	$(if $(LINTED_PY),@$(TOOLS)/bin/ruff check -q $(LINTED_PY))
	$(if $(LINTED_PY),@$(TOOLS)/bin/ruff format -q --check $(LINTED_PY))

$(BUILD)/obj/lint/%.ok: % .clang-tidy | $(GENERATED) $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo lint $<
	@$(CC) $(LANGUAGE) $(if $(filter tests/%,$<),-Wall -Wextra,$(WARNINGS)) -Werror -fsyntax-only \
		-MMD -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(LANGUAGE) -fno-caret-diagnostics
	@touch $@

format:
	$(if $(FORMATTED),@clang-format -i $(FORMATTED))
	$(if $(LINTED_PY),@$(TOOLS)/bin/ruff check -q --select I --fix $(LINTED_PY))
	$(if $(LINTED_PY),@$(TOOLS)/bin/ruff format -q $(LINTED_PY))
