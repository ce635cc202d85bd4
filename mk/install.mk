# The man pages, `make install` and `make uninstall`. The installed tree may be moved anywhere.
PREFIX ?= /usr/local
MAN := $(BUILD)/share/man
all: $(MAN)/man1/cperf.1 $(MAN)/man3/cperf.3

$(BUILD)/gen/commands.roff: packaging/commands.sh packaging/commands.awk $(BUILD)/bin/cperf \
		$(BUILD)/libexec/cperf/http
	$< $(BUILD)/bin/cperf > $@

$(MAN)/man1/cperf.1: packaging/cperf.1.in $(BUILD)/gen/commands.roff
	@mkdir -p $(@D)
	sed -e 's/@VERSION@/$(VERSION)/' -e '/^@COMMANDS@$$/{r $(word 2,$^)' -e 'd;}' $< > $@

$(MAN)/man3/cperf.3: packaging/cperf.3.in base/version.h
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@

# Copies the product into $INTO, which comes through the environment so that any name is safe.
# Nothing is stripped: the built-in benchmarks are profiled and explained like a user's own.
define install_tree
install -D -m 755 -t "$$INTO/bin" $(BUILD)/bin/cperf
install -D -m 755 -t "$$INTO/libexec/cperf" $(BUILD)/libexec/cperf/*
install -D -m 644 -t "$$INTO/include" $(BUILD)/include/cperf.h
install -D -m 644 -t "$$INTO/lib" $(BUILD)/lib/libcperf.a
install -D -m 644 -t "$$INTO/lib/pkgconfig" $(BUILD)/lib/pkgconfig/cperf.pc
for file in $(GBENCH_SDK); do install -D -m 644 $(BUILD)/$$file "$$INTO/$$file" || exit; done
install -D -m 644 -t "$$INTO/share/man/man1" $(MAN)/man1/cperf.1
install -D -m 644 -t "$$INTO/share/man/man3" $(MAN)/man3/cperf.3
install -D -m 644 packaging/completion.bash "$$INTO/share/bash-completion/completions/cperf"
install -D -m 644 -t "$$INTO/share/doc/cperf/docs" docs/*.md
install -D -m 644 -t "$$INTO/share/doc/cperf/docs/examples" docs/examples/*
install -D -m 644 -t "$$INTO/share/doc/cperf" README.md CHANGELOG.md
endef

# Only bash expands the ~ of PREFIX=~/.local.
with_home = $(if $(filter ~ ~/%,$(firstword $1)),$(subst ~,$(HOME),$1),$1)

.PHONY: install uninstall
install uninstall: export INTO = $(call with_home,$(DESTDIR))$(call with_home,$(PREFIX))

install: all
	$(install_tree)

uninstall:
	rm -f "$$INTO/bin/cperf" "$$INTO/include/cperf.h" "$$INTO/lib/libcperf.a" \
		"$$INTO/lib/pkgconfig/cperf.pc" "$$INTO/share/man/man1/cperf.1" \
		"$$INTO/share/man/man3/cperf.3" "$$INTO/share/bash-completion/completions/cperf"
	rm -f "$$INTO/lib/libcperf-gbench-main.a" "$$INTO/lib/pkgconfig/cperf-gbench.pc"
	rm -rf "$$INTO/libexec/cperf" "$$INTO/share/doc/cperf" "$$INTO/include/cperf-gbench" \
		"$$INTO/lib/cmake/cperf"
