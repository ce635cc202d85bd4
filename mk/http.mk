# The executable behind `cperf http`, the only one that loads libcurl.
HTTP_OBJECTS := $(call objects_of,$(wildcard cli/http/*.c runner/http/*.c))
all: $(BUILD)/libexec/cperf/http

$(BUILD)/libexec/cperf/http: $(HTTP_OBJECTS) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBS) -lcurl -pthread
