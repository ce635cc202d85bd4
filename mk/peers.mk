# The built-in benchmarks' peers in Go and Rust, for `make bench`. Those with generated code are
# built from a copy, which keeps the source tree clean.
PEERS := $(abspath $(BUILD))/peers
GO_PACKAGE := Mrequest.proto=./;remotewrite

$(BUILD)/peers/request.proto: decoders/remote_write/request.proto
	@mkdir -p $(@D)
	sed -e '/^\/\//d; s/proto2/proto3/; s/optional //; s/bytes symbols/string symbols/' $< > $@

$(BUILD)/peers/go-varints: $(wildcard tests/peers/go/varints/*)
	cd tests/peers/go/varints && go test -c -o $(PEERS)/go-varints

$(BUILD)/peers/go-remote-write: $(wildcard tests/peers/go/remotewrite/*) $(BUILD)/peers/request.proto
	rm -rf $@.src && mkdir $@.src && cp $^ $@.src
	cd $@.src && GOBIN=$$PWD go install tool && PATH="$$PWD:$$PATH" protoc request.proto \
		--go_out=. '--go_opt=$(GO_PACKAGE)' \
		--go-vtproto_out=. '--go-vtproto_opt=features=unmarshal,$(GO_PACKAGE)'
	cd $@.src && go test -c -o ../$(@F)

# Run it as `CRITERION_HOME=DIRECTORY build/peers/rust --bench`.
$(BUILD)/peers/rust: $(wildcard tests/peers/rust/*.* tests/peers/rust/*/*.rs) \
		$(BUILD)/peers/request.proto
	mkdir -p $@.src && cp -R tests/peers/rust/. $(BUILD)/peers/request.proto $@.src
	cd $@.src && CARGO_TARGET_DIR=target nice cargo bench -q -j1 --no-run --bench decoders \
		--message-format json-render-diagnostics > built.json
	cp "$$(sed -n 's/.*"executable":"\([^"]*\)".*/\1/p' $@.src/built.json)" $@

# A language whose toolchain is missing is left out of the table.
installed = $(shell command -v $1)
bench: $(if $(call only,tests/bench/bench_decoders.py),\
	$(if $(call installed,go),$(BUILD)/peers/go-varints $(BUILD)/peers/go-remote-write) \
	$(if $(call installed,cargo),$(BUILD)/peers/rust))
