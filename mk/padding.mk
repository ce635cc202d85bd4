# The stand-in for the linker, under each name that a compiler may look for.
LINKERS := $(addprefix $(BUILD)/libexec/cperf/,ld ld.bfd ld.gold ld.lld ld.mold)
all: $(LINKERS)

$(LINKERS): runner/build/ld.sh
	install -D -m 755 $< $@
