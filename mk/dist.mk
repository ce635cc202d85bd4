# Binary packages of the installed tree, into $(BUILD): a tarball, and a Debian package.
MAINTAINER ?= Local build <nobody@localhost>
DIST := cperf-$(VERSION)-linux-$(shell uname -m)

.PHONY: dist deb
dist: export INTO = $(BUILD)/stage/$(DIST)
dist: all
	rm -rf "$$INTO"
	$(install_tree)
	tar -C $(BUILD)/stage --sort=name --owner=0 --group=0 --numeric-owner \
		-czf $(BUILD)/$(DIST).tar.gz $(DIST)

deb: export INTO = $(BUILD)/stage/debian/cperf/usr
deb: export MAINTAINER := $(MAINTAINER)
deb: all
	rm -rf $(BUILD)/stage/debian
	$(install_tree)
	packaging/debian/build.sh $(BUILD)/stage $(VERSION) $(BUILD)
